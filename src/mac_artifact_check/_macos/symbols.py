"""Which symbols the system's libraries export, and from which macOS. Names keep their `_`."""

from collections.abc import Iterable
from functools import cache, lru_cache

from mac_artifact_check._macos.libraries import is_system_path, system_name
from mac_artifact_check._macos.tables import read_lines, read_pairs
from mac_artifact_check._versions import FIRST_ARM64, MacOS

_ACCELERATE = "Accelerate"
_NEW_LAPACK = "$NEWLAPACK"  # marks each name in the interface that macOS 13.3 added
_NEW_LAPACK_MACOS = MacOS(13, 3)
_DATED = ("libSystem", "libc++")
_LISTED = (*_DATED, "libobjc")
_ALIASES = {
    "libc++abi": "libc++",
    **dict.fromkeys(("libc", "libdl", "libm", "libpthread"), "libSystem"),
}


def introduced(library_path: str, symbol: str) -> MacOS | None:
    """The first macOS whose library has the symbol; None if all have it, or it is not known."""
    return _introduced(_family(library_path), symbol)


def introduced_in_framework(library_path: str, symbol: str, minos: MacOS) -> MacOS | None:
    """The first macOS whose framework has the symbol, for a file that is built for `minos`.

    A compiler imports a newer symbol weakly, so a date past `minos` is doubtful and is left out.
    """
    if (
        minos <= FIRST_ARM64
        or ".framework/" not in library_path
        or not is_system_path(library_path)
    ):
        return None
    text = _dates("frameworks").get(symbol)
    return first if text and (first := MacOS.parse(text)) <= minos else None


def introduced_among(library_path: str, symbols: Iterable[str]) -> dict[str, MacOS]:
    """`introduced` for many names at once, leaving out those that have no date."""
    family = _family(library_path)
    dated = _dates(family).keys() & symbols if family in _DATED else symbols
    return {name: first for name in sorted(dated) if (first := _introduced(family, name))}


def introduced_anywhere(symbol: str) -> MacOS | None:
    """`introduced` for a flat lookup, which names no library."""
    return next(filter(None, (_introduced(each, symbol) for each in (*_DATED, _ACCELERATE))), None)


def is_lower_bound(symbol: str) -> bool:
    """Whether the symbol's date is only the first macOS that is not known to lack it."""
    return any(_dates(family).get(symbol, "").endswith("+") for family in _DATED)


def exported_by_system(symbol: str) -> bool:
    """Whether libSystem, libc++, libc++abi or libobjc exports the symbol on some macOS."""
    return any(_exported(family, symbol) for family in _LISTED)


def exported_by(library_path: str, symbol: str) -> bool | None:
    """Whether the system's copy of a library exports the symbol; None if that is not known."""
    return _exported(_family(library_path), symbol)


def _exported(family: str, symbol: str) -> bool | None:
    if family in _LISTED and symbol in _exports(family):
        return True
    prefixes = _prefixes().get(family, {})
    longest = max(filter(f"{symbol}.".startswith, prefixes), key=len, default=None)
    return None if longest is None else prefixes[longest]


def _introduced(family: str, symbol: str) -> MacOS | None:
    if family == _ACCELERATE:
        return _NEW_LAPACK_MACOS if _NEW_LAPACK in symbol else None
    first = _dates(family).get(symbol) if family in _DATED else None
    return MacOS.parse(first.removesuffix("+")) if first else None


@lru_cache(maxsize=1024)
def _family(path: str) -> str:
    """One name for a system library's spellings and parts: `libz` for /usr/lib/libz.1.dylib."""
    if "/Accelerate.framework/" in path and is_system_path(path):
        return _ACCELERATE
    stem = system_name(path)[0].partition(".")[0]
    return "libSystem" if stem.startswith("system/") else _ALIASES.get(stem, stem)


@cache
def _dates(family: str) -> dict[str, str]:
    return read_pairs(f"{family}.introduced.txt")


@cache
def _exports(family: str) -> frozenset[str]:
    return frozenset(read_lines(f"{family}.exports.txt"))


@cache
def _prefixes() -> dict[str, dict[str, bool]]:
    return {
        family: {word[1:]: word[0] == "+" for word in words.split()}
        for family, words in read_pairs("prefixes.txt").items()
    }
