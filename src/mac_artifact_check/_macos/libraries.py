"""Which libraries come with macOS. They live in dyld's shared cache, so no disk could tell."""

import posixpath
from functools import cache, lru_cache
from typing import NamedTuple

from mac_artifact_check._macos.tables import read_pairs
from mac_artifact_check._versions import EVERY_MACOS, MacOS, MacOSRange

_LIBRARIES = "/usr/lib/"
_FRAMEWORKS = "/System/Library/Frameworks/"
_SYSTEM_FOLDERS = (
    _LIBRARIES,
    "/Library/Apple/",
    "/System/Cryptexes/",
    "/System/Library/",
    "/System/Volumes/Preboot/Cryptexes/",
    "/System/iOSSupport/",
)


class LibraryStatus(NamedTuple):
    """A library is sure to be there if it is `known` and `absent_on` no version."""

    known: bool = False
    absent_on: tuple[MacOSRange, ...] = ()
    reason: str = ""  # finishes the sentence "The library ..."
    aborts: bool = False  # it is there, and ends any process that loads it


def is_system_path(path: str) -> bool:
    return _normalize(path).startswith(_SYSTEM_FOLDERS)


@lru_cache(maxsize=1024)
def status(path: str) -> LibraryStatus:
    rows = _rows()
    name, version = system_name(path)
    row = rows.get(f"{name}/{version}") or rows.get(name)
    if row is None:
        row = next((rows[key] for key in rows if key[-1] == "*" and name.startswith(key[:-1])), "")
    match row.split():
        case ["present"]:
            return LibraryStatus(True)
        case ["added", first]:
            before = MacOSRange(last=MacOS.parse(first).previous())
            return LibraryStatus(True, (before,), f"was added in macOS {first}")
        case ["removed", first]:
            since = MacOSRange(MacOS.parse(first))
            return LibraryStatus(True, (since,), f"was removed in macOS {first}")
        case ["never"]:
            return LibraryStatus(True, EVERY_MACOS, "has never come with macOS")
        case ["aborts"]:
            return LibraryStatus(True, EVERY_MACOS, "ends any program that loads it", aborts=True)
    return LibraryStatus()


def system_name(path: str) -> tuple[str, str]:
    """`libz.1.dylib` or `Metal.framework`, and a framework's version. Blank if it is neither."""
    path = _normalize(path)
    if path.startswith(_LIBRARIES):
        return path.removeprefix(_LIBRARIES), ""
    if path.startswith(_FRAMEWORKS):
        match path.removeprefix(_FRAMEWORKS).split("/"):
            case [folder, "Versions", version, leaf] if folder == f"{leaf}.framework":
                return folder, version
            case [folder, "Versions", version, "Frameworks", _, *_]:  # part of an umbrella
                return folder, version
            case [folder, leaf] if folder == f"{leaf}.framework":
                return folder, "Current"
    return "", ""


def _normalize(path: str) -> str:
    return posixpath.normpath(path).replace("//", "/")


@cache
def _rows() -> dict[str, str]:
    return read_pairs("frameworks.txt") | read_pairs("libraries.txt")
