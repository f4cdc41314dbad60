"""Looks names up in an export trie without listing it."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from mac_artifact_check._macho.encoding import MalformedError, read_string, read_uleb

_WEAK_DEFINITION, _REEXPORT = 0x04, 0x08
# Walking a large trie whole costs seconds; a deeper loop shows as a symbol that is not found.
_NODES_VALIDATED = 128
_MAX_EMPTY_EDGES = 8  # in a row; linkers write one


class Export(NamedTuple):
    """With an ordinal, the name is forwarded to that link, perhaps under another name."""

    ordinal: int = 0
    name: str = ""
    weak: bool = False  # dyld merges it with other files' definitions of the same name


class _Node(NamedTuple):
    export: Export | None
    edges: dict[bytes, list[tuple[bytes, int]]]  # (label, child) by the label's first byte


_DEFINED, _WEAK = Export(), Export(weak=True)


class Trie:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._nodes: dict[int, _Node] = {}
        self._unparsed = len(data)  # nodes never share bytes, and this bounds the work if they do

    def find(self, symbol: str) -> Export | None:
        if not self._data:
            return None
        name, offset, position, empty_edges = symbol.encode(), 0, 0, 0
        try:
            while True:
                export, edges = self._nodes.get(offset) or self._parse(offset)
                if export and position == len(name):
                    return export
                for label, child in edges.get(name[position : position + 1], ()):
                    if label and name.startswith(label, position):
                        offset, position, empty_edges = child, position + len(label), 0
                        break
                else:  # some linkers write edges with no label
                    if b"" not in edges or empty_edges == _MAX_EMPTY_EDGES:
                        return None
                    offset, empty_edges = edges[b""][0][1], empty_edges + 1
        except MalformedError:
            return None  # dyld finds nothing behind a damaged node either

    def __iter__(self) -> Iterator[str]:
        return (name.decode(errors="replace") for name, node in self._walk() if node.export)

    def weak_definitions(self, prefixes: tuple[bytes, ...]) -> Iterator[str]:
        """The weakly defined names that start with one of the prefixes."""
        for name, node in self._walk(prefixes):
            if node.export and node.export.weak and name.startswith(prefixes):
                yield name.decode(errors="replace")

    def validate(self) -> None:
        for _ in islice(self._walk(), _NODES_VALIDATED):
            pass

    def _walk(self, prefixes: tuple[bytes, ...] = (b"",)) -> Iterator[tuple[bytes, _Node]]:
        pending, visited = [(b"", 0)] if self._data else [], set()
        while pending:
            name, offset = pending.pop()
            if not name.startswith(prefixes) and not any(p.startswith(name) for p in prefixes):
                continue
            if offset in visited:
                raise MalformedError("its export trie has a cycle")
            visited.add(offset)
            node = self._nodes.get(offset) or self._parse(offset)
            yield name, node
            pending += [(name + label, child) for label, child in chain(*node.edges.values())]

    def _parse(self, offset: int) -> _Node:
        data = self._data
        if self._unparsed < 0:
            raise MalformedError("the nodes of its export trie overlap")
        size, start = read_uleb(data, offset)
        position = start + size + 1
        if position > len(data):
            raise MalformedError("a node runs past the end of its export trie")
        edges: dict[bytes, list[tuple[bytes, int]]] = {}
        for _ in range(data[position - 1]):
            end = data.find(0, position)
            if end < 0:
                self._unparsed -= len(data) - position
                raise MalformedError("a label runs past the end of its export trie")
            label = data[position:end]
            self._unparsed -= len(label)
            child, position = read_uleb(data, end + 1)
            edges.setdefault(label[:1], []).append((label, child))
        node = self._nodes[offset] = _Node(self._export(start) if size else None, edges)
        return node

    def _export(self, offset: int) -> Export:
        if not self._data[offset] & _REEXPORT:
            return _WEAK if self._data[offset] & _WEAK_DEFINITION else _DEFINED
        _, offset = read_uleb(self._data, offset)
        ordinal, offset = read_uleb(self._data, offset)
        name = read_string(self._data, offset)
        self._unparsed -= len(name)
        return Export(ordinal, name)
