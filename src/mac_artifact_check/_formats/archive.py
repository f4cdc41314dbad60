"""Models a plain zip or tar release asset, which is judged by the platform in its name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.containers import with_inner_containers
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.loadable import is_packed
from mac_artifact_check._formats.members import vet_layout
from mac_artifact_check._formats.nested import open_jars
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._text import listing

_SDIST = re.compile(r"[^/]+/PKG-INFO")
_SOURCE_NAME = re.compile(r"[-_.](?:src|sources?|vendor(?:ed)?)(?:[-_]v?\d|\.)", re.IGNORECASE)
_BUILD_SCRIPT = re.compile(
    r"[^/]+/(?:configure(?:\.ac)?|CMakeLists\.txt|Cargo\.toml|go\.mod|meson\.build|setup\.py)"
)
_SYSTEMS = {Content.ELF: "linux", Content.PE: "windows"}


def from_contents(named: Package, contents: Contents, context: Context) -> Package:
    files = contents.files
    if not files:
        raise UnreadableError("it is empty")
    if not named.claims.targets and (reason := _source_kind(named.origin.name, files)):
        return replace(named, format="other", skip_reason=reason)
    vet_layout(files)
    return from_container(named, contents, context)


def from_container(named: Package, contents: Contents, context: Context) -> Package:
    """The package for the contents of any kind of container, whose layout is already vetted."""
    contents = with_inner_containers(contents, context)
    files = contents.files
    package = replace(
        named,
        format="archive",
        read_member=contents.read_member,
        member_opener=contents.opener,
        folders=contents.folders,
        envelopes=contents.envelopes,
        nested=open_jars(files, contents, context),
        not_checked=_unopened(contents),
    )
    return with_files(package, files)


def with_files(package: Package, files: Sequence[File]) -> Package:
    """The package with these files. If its name gives no platform, the files decide it."""
    claims, served = package.claims, _served(files)
    mac = tuple(target for target in served if names_mac(target.platform))
    if not claims.arm64:
        claims = claims._replace(targets=(mac or claims.targets) if claims.targets else served)
    suspect = any(
        file.macho or file.content is Content.LFS_POINTER or file.name.endswith(".dylib")
        for file in files
    ) or any(".app/Contents/MacOS/" in file.path for file in files)
    if not (package.claims.targets or suspect or package.nested or package.not_checked):
        reason = f"for {served[0].platform}" if served else "it holds no native code"
        return replace(package, claims=claims, skip_reason=reason)
    return replace(package, claims=claims, files={file.path: file for file in files})


def _served(files: Sequence[File]) -> tuple[Target, ...]:
    platforms = {_SYSTEMS[file.content] for file in files if file.content in _SYSTEMS}
    for file in files:
        if file.macho and file.macho.loadable:
            platforms.update(f"macos-{name}" for name in file.macho.architectures)
    return tuple(Target("", name, name.startswith("macos-arm64")) for name in sorted(platforms))


def _source_kind(name: str, files: Sequence[File]) -> str:
    """What kind of source archive this is, if any.

    A source tree holds binaries only as test data, which is never near the top.
    """
    if any(_SDIST.fullmatch(file.path) for file in files):
        return "an sdist"
    built = any(file.macho and (file.path.count("/") < 2 or "/bin/" in file.path) for file in files)
    like_source = _SOURCE_NAME.search(name) or any(_BUILD_SCRIPT.fullmatch(f.path) for f in files)
    return "a source archive" if like_source and not built else ""


def _unopened(contents: Contents) -> tuple[str, ...]:
    refused = tuple(f"{path} was not opened: {why}." for path, why in contents.unopened.items())
    if unknown := [file.name for file in contents.files if file.content is Content.UNKNOWN]:
        refused += (f"The contents of {listing(unknown)}, whose compression cannot be read here.",)
    names = [
        file.name
        for file in contents.files
        if is_packed(file)
        if f"{file.path}!" not in contents.folders and file.path not in contents.unopened
    ]
    if names:
        refused += (f"The archives inside it ({listing(names)}). Unpack it and check them too.",)
    return refused
