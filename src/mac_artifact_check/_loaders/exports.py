"""Finds which files export a symbol."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from mac_artifact_check._formats.package import File
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.trie import Export, Trie

# Asking every file for every flat import is quadratic, so after a while small tries are listed.
_PROBES_BEFORE_LISTING = 100_000
_SMALL_TRIE_BYTES = 1 << 16


class Exports:
    """Each file's exports, with the trie nodes that were decoded kept for the next lookup."""

    def __init__(self) -> None:
        self._tries: dict[str, Trie] = {}

    def find(self, file: File, name: str) -> Export | None:
        if not (image := file.image):
            return None
        if not image.export_trie:
            return Export() if name in image.listed_exports else None
        if (trie := self._tries.get(file.path)) is None:
            trie = self._tries[file.path] = Trie(image.export_trie)
        return trie.find(name)


class Exporters:
    """Searches a set of files for one that exports a name."""

    def __init__(self, files: Iterable[File], exports: Exports) -> None:
        self._search_order, self._exports = list(files), exports
        self._found: dict[str, File | None] = {}
        self._probes = 0

    def find(self, name: str) -> File | None:
        if self._probes > _PROBES_BEFORE_LISTING and name in self._listed:
            return self._listed[name]
        if name not in self._found:
            order = self._search_order
            index = next((i for i, f in enumerate(order) if self._exports.find(f, name)), None)
            if index:  # neighbouring imports tend to come from the same library
                order.insert(0, order.pop(index))
            self._probes += len(order) if index is None else index
            self._found[name] = None if index is None else order[0]
        return self._found[name]

    @cached_property
    def _listed(self) -> dict[str, File]:
        """The exports of the small files, which then leave the search order."""
        names: dict[str, File] = {}
        unlisted = {file.path: file for file in self._search_order}
        for file in self._search_order:
            if file.image and len(file.image.export_trie) <= _SMALL_TRIE_BYTES:
                with suppress(MalformedError):
                    exported = (*file.image.listed_exports, *Trie(file.image.export_trie))
                    names |= dict.fromkeys(exported, file)
                    del unlisted[file.path]
        self._search_order = list(unlisted.values())
        return names
