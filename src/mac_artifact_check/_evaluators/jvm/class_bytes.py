"""The unparsed classes of a class path. A search of their bytes tells which are worth parsing."""

import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, takewhile
from posixpath import commonprefix


class ClassBytes(Mapping[str, bytes]):
    """Class files by name, kept end to end: one long search is quicker than many short ones."""

    def __init__(self, sizes: Mapping[str, int], contents: Iterable[bytes]) -> None:
        self._names = list(sizes)
        self._numbers = {name: number for number, name in enumerate(sizes)}
        self._starts = [0, *accumulate(sizes.values())]
        self.size = self._starts[-1]
        self._buffer = mmap.mmap(-1, self.size + 1, access=mmap.ACCESS_COPY)
        for data in contents:
            self._buffer.write(data)

    def __getitem__(self, name: str) -> bytes:
        number = self._numbers[name]
        return self._buffer[self._starts[number] : self._starts[number + 1]]

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._names)

    def starting_with(self, start: str) -> Iterator[str]:
        following = self._sorted[bisect_left(self._sorted, start) :]
        return takewhile(lambda name: name.startswith(start), following)

    @cached_property
    def usual_start(self) -> str:
        """How at least half of the names start."""
        middle = self._sorted[len(self) // 4 : len(self) - len(self) // 4]
        return commonprefix(middle[:1] + middle[-1:])

    def size_of(self, name: str) -> int:
        number = self._numbers[name]
        return self._starts[number + 1] - self._starts[number]

    def holds(self, name: str, text: bytes) -> bool:
        number = self._numbers[name]
        return self._buffer.find(text, self._starts[number], self._starts[number + 1]) >= 0

    def holding(self, text: bytes) -> Iterator[str]:
        """Yield the name of each class whose bytes hold the text."""
        end = 0
        while end < self.size and (found := self._buffer.find(text, end, self.size)) >= 0:
            number = bisect_right(self._starts, found) - 1
            end = self._starts[number + 1]
            if found + len(text) <= end:
                yield self._names[number]
