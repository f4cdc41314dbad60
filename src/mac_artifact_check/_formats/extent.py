"""A run of bytes inside a file, which any process can open as a stream."""

import io
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import UnreadableError


class Extent(NamedTuple):
    path: Path
    offset: int
    size: int

    @classmethod
    def whole(cls, path: Path) -> "Extent":
        return cls(path, 0, path.stat().st_size)

    def part(self, offset: int, size: int, what: str) -> "Extent":
        """The bytes that an untrusted header calls `what`, provided that they lie in here."""
        if offset < 0 or size < 0 or offset + size > self.size:
            raise UnreadableError(f"it is truncated or damaged: {what} lies beyond its end")
        return Extent(self.path, self.offset + offset, size)

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Window(self))

    def read(self, count: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(self.size if count < 0 else min(count, self.size))


class _Window(io.RawIOBase):
    def __init__(self, extent: Extent) -> None:
        self._extent, self._position = extent, 0
        self._file = extent.path.open("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._extent.size)[whence]
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if (left := self._extent.size - self._position) <= 0:
            return 0
        self._file.seek(self._extent.offset + self._position)
        count = self._file.readinto(memoryview(buffer)[:left])
        self._position += count
        return count

    def close(self) -> None:
        self._file.close()
        super().close()
