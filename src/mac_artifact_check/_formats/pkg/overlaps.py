"""Chooses between the binaries that several of an installer's components put at one path."""

from collections import defaultdict
from typing import NamedTuple

from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._macho.slices import TABLE_BYTES, is_macho, read_slices
from mac_artifact_check._text import listing

_CHUNK = 1 << 20


class _Binary(NamedTuple):
    component: str
    data: Extent
    is_arm64: bool


class Overlaps:
    """The last file wins, except that an Intel binary yields to an arm64 one.

    Those two are taken for alternatives, between which the installer chooses by processor. Its
    choices are not evaluated, so the binary that loses is listed as not checked.
    """

    def __init__(self) -> None:
        self._kept: dict[str, _Binary] = {}
        self._dropped: dict[str, list[str]] = defaultdict(list)  # paths, by component

    def admit(self, component: str, path: str, data: Extent | None) -> bool:
        """Whether this file takes its path."""
        new, old = _binary(component, data), self._kept.get(path)
        if old and new and old.is_arm64 and not new.is_arm64:
            self._dropped[component].append(path)
            return False
        if old and old.component != component and not (new and _are_equal(old.data, new.data)):
            self._dropped[old.component].append(path)
        if new:
            self._kept[path] = new
        elif old:
            del self._kept[path]
        return True

    def unopened(self) -> dict[str, str]:
        why = "another component puts a different file there, and only that one was checked"
        return {f"{listing(paths)} from {name}": why for name, paths in self._dropped.items()}


def _binary(component: str, data: Extent | None) -> _Binary | None:
    if not data or not is_macho(head := data.read(TABLE_BYTES).ljust(TABLE_BYTES, b"\0")):
        return None
    return _Binary(component, data, any(each.is_arm64 for each in read_slices(head, data.size)))


def _are_equal(one: Extent, other: Extent) -> bool:
    if one.size != other.size:
        return False
    with one.open() as first, other.open() as second:
        return all(first.read(_CHUNK) == second.read(_CHUNK) for _ in range(0, one.size, _CHUNK))
