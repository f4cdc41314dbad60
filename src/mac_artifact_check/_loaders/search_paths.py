"""The paths at which dyld looks for a library, and what macOS itself has there."""

import re
from collections.abc import Iterable
from posixpath import basename

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.tree import ROOT
from mac_artifact_check._macos import libraries
from mac_artifact_check._versions import EVERY_MACOS, MacOS, MacOSRange

# From macOS 13, /usr/lib is a fallback only for files built with an older SDK than this.
_NO_FALLBACK_SDK = MacOS(14)
_WITHOUT_FALLBACK = (MacOSRange(MacOS(13)),)
_REAL_LOADER_PATH_SDK = MacOS(13)
_FRAMEWORK = re.compile(r"(?:^|/)(([^/]+)\.framework/(?:Versions/[^/]+/)?\2)$")
_IN_VERSIONS = re.compile(r"(.*)/Versions/[^/](/[^/]+)")


def candidates(name: str, places: Iterable[str]) -> Iterable[str]:
    """The paths to try. `places` are the rpaths for an @rpath link, and else already paths."""
    if not name.startswith("@rpath/"):
        return places
    return (rpath.rstrip("/") + name.removeprefix("@rpath") for rpath in places)


def outside_versions(name: str, file: File) -> tuple[str, ...]:
    """The second path that an old framework's @loader_path link gets, without `Versions/A`."""
    image, match = file.image, _IN_VERSIONS.fullmatch(file.path)
    if not (match and image and name.startswith("@loader_path/")):
        return ()
    old = image.sdk is not None and image.sdk < _REAL_LOADER_PATH_SDK
    if not (old and (image.install_name or "").endswith(match[2])):
        return ()
    return (f"{ROOT}/{match[1]}{name.removeprefix('@loader_path')}",)


def absent_on(path: str) -> tuple[MacOSRange, ...]:
    """The versions of macOS that lack a library at this path, or are not known to have one."""
    if libraries.is_system_path(path) and (status := libraries.status(path)).known:
        return status.absent_on
    return EVERY_MACOS


def on_some_macos(name: str, places: Iterable[str]) -> str | None:
    """The first candidate that some version of macOS has, as with Swift's newer libraries."""
    paths = candidates(name, (place for place in places if place.startswith("/")))
    return next((path for path in paths if absent_on(path) != EVERY_MACOS), None)


def system_fallback(name: str, file: File) -> tuple[str, tuple[MacOSRange, ...]]:
    """The system's copy that dyld tries last, if there is one, and where the link still fails."""
    if framework := _FRAMEWORK.search(name):
        copy = f"/System/Library/Frameworks/{framework[1]}"
    else:
        copy = f"/usr/lib/{basename(name)}"
    if absent_on(copy):
        return "", EVERY_MACOS
    sdk = file.image and file.image.sdk
    return copy, _WITHOUT_FALLBACK if sdk and sdk >= _NO_FALLBACK_SDK else ()
