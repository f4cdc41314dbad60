"""The unparsed classes of a class path. A search of their bytes tells which are worth parsing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from posixpath import commonprefix
from typing import NamedTuple


class _Piece(NamedTuple):
    data: bytes
    names: list[str]
    ends: list[int]


class ClassBytes(Mapping[str, bytes]):
    """Class files by name, kept end to end: one long search is quicker than many short ones."""

    def __init__(self, sizes: Mapping[str, int], pieces: Iterable[bytes]) -> None:
        """`pieces` hold the classes in the order of `sizes`, and split none of them."""
        self.sizes, self.size = sizes, sum(sizes.values())
        self._pieces: list[_Piece] = []
        self._places: dict[str, tuple[bytes, int, int]] = {}
        following, piece, end = filter(None, pieces), _Piece(b"", [], []), 0
        for name, size in sizes.items():
            if end + size > len(piece.data):
                self._pieces.append(piece := _Piece(next(following), [], []))
                end = 0
            self._places[name] = piece.data, end, end + size
            piece.names.append(name)
            piece.ends.append(end := end + size)

    def __getitem__(self, name: str) -> bytes:
        data, start, end = self._places[name]
        return data[start:end]

    def __contains__(self, name: object) -> bool:
        return name in self.sizes

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.sizes)

    def starting_with(self, start: str) -> Iterator[str]:
        following = self._sorted[bisect_left(self._sorted, start) :]
        return takewhile(lambda name: name.startswith(start), following)

    @cached_property
    def usual_start(self) -> str:
        """How at least half of the names start."""
        middle = self._sorted[len(self) // 4 : len(self) - len(self) // 4]
        return commonprefix(middle[:1] + middle[-1:])

    def holds(self, name: str, text: bytes) -> bool:
        data, start, end = self._places[name]
        return data.find(text, start, end) >= 0

    def holding(self, text: bytes) -> Iterator[str]:
        """Yield the name of each class whose bytes hold the text."""
        for data, names, ends in self._pieces:
            end = 0
            while (found := data.find(text, end)) >= 0:
                end = ends[number := bisect_right(ends, found)]
                if found + len(text) <= end:
                    yield names[number]
