"""What a loader or a rule could not check, as data, and the sentence for each kind."""

from enum import Enum
from typing import NamedTuple

from mac_artifact_check._text import listing


class Unchecked(Enum):
    """`{names}`, `{packages}` and `{first}` of those packages are filled in from the gap."""

    NO_NATIVE_CODE = (
        "It holds no native code that macOS loads. Static libraries, and anything that it "
        "downloads or builds later, were not checked."
    )
    HOST_SYMBOLS = "The symbols that its libraries expect from the program that loads them."
    SYSTEM_LIBRARY = "Whether every macOS has {names}."
    LINKS_INTO = (
        "The libraries and symbols that it expects from {packages}. "
        "To add a package, give `--with` its file or its `pkg:` address."
    )
    RUN_DEPENDENCIES = (
        "Its links to {names}, which the packages that it depends on should supply. "
        "Add {packages} to the check, as in `--with pkg:conda/{first}`."
    )
    VERSION_RANGE = "Whether {packages} fits the requirement {names}, which could not be read."
    LOCKSTEP = (
        "Whether its version matches that of {packages}, as the `lockstep` setting asks. "
        "To add a package, give `--with` its file or its `pkg:` address."
    )

    NOT_AT_INDEX = (
        "Whether a Mac can install {packages}: the index has no file that meets the requirement on "
        "any platform. If it is unpublished or comes from elsewhere, pass its file with `--with`."
    )
    NOT_TRIED = (
        "Whether {packages}, which its code also loads, has what is missing: only the likeliest "
        "requirements were fetched. Add {packages} to the check, as in `--with pkg:pypi/{first}`."
    )
    TOO_MANY_PAGES = "Whether a Mac can install {packages}: the wheel has too many requirements."
    CODE_NOT_UNDERSTOOD = (
        "Whether its Python code finds {names}: the path that it loads could not be worked out. "
        "The native code itself was checked."
    )

    SEALED_FILES = "Whether the app's signature still matches {names}, which could not be verified."
    INFO_PLIST = "The Info.plist of {names}, which is neither an XML nor a binary property list."
    CERTIFICATE = "Who signed {names}: the certificate or its signature could not be read."
    TICKET = "Whether {names} is notarized: the stapled ticket is in an unknown format."
    NOTARY_ARCHIVES = "Whether Apple's notary would accept {names}, which could not be opened."

    PLATFORM_PACKAGE = "The code in {packages}, which it installs on a Mac. Check that too."
    INSTALL_SCRIPT = "Whatever its install script builds or downloads."
    NO_ADDON = "What it does on Apple Silicon, for which it holds no addon."

    LOADER_NOT_UNDERSTOOD = (
        "Whether the loader finds {names}: the loader's code was not understood. The native code "
        "itself was checked."
    )
    NO_LOADER = (
        "Whether the loader finds {names}: no loader was found in the jars given. The native code "
        "itself was checked. Pass the jar that holds the loader with `--with`."
    )
    LOADER_SET_ASIDE = (
        "Whether the loader finds {names}: {packages} was set aside because it is another version, "
        "and no other jar has a loader. The native code itself was checked. Pass the loader's jar "
        "of the same version with `--with`."
    )
    COMPRESSED_LIBRARY = "The native code in {names}, which is compressed."
    ASKED_IN_VAIN = (
        "Whether a Mac needs {names}: the loader asks for it and then fails, but the jars given "
        "have no build of it for any platform. If another jar has it, pass that with `--with`."
    )
    LEFT_TO_OTHER_JOBS = (
        "The Apple Silicon build of {names}: the jar has none, which `--partial` allows. Check the "
        "finished jar without `--partial`."
    )
    OTHER_SYSTEMS_ONLY = "Whether a Mac needs {names}, which is built for other systems."
    LIBRARY_NOT_GIVEN = (
        "The native library that {names} loads: no Mac build of it is in the jars given."
    )


class Gap(NamedTuple):
    kind: Unchecked
    names: tuple[str, ...] = ()  # the files, libraries or classes that it is about
    packages: tuple[str, ...] = ()  # other packages that would close the gap

    def __str__(self) -> str:
        names, packages = listing(self.names), listing(self.packages)
        first = next(iter(self.packages), "NAME")
        return self.kind.value.format(names=names, packages=packages, first=first)
