"""Reads a file that may be compressed: forwards only, and within the limits."""

import bz2
import io
import lzma
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 1 << 18
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh": bz2.open,
    rb"\xfd7zXZ\0": lambda file: _padded_frames(file, lzma.LZMADecompressor),
    # pzstd starts with a skippable frame.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda file: _padded_frames(
        file, zstd.ZstdDecompressor
    ),
}
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, isal_zlib.error, lzma.LZMAError, zstd.ZstdError)


class _PaddedFrames(io.RawIOBase):
    """Reads xz or zstd frames with zeros between or after them.

    bsdtar pads what it writes to a pipe, and Python's own readers take that for damage.
    """

    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._frame = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = b""
        while not data:
            if self._frame.eof:
                if not (packed := self._after_padding(self._frame.unused_data)):
                    return 0
                self._frame = self._new_decompressor()
            elif not self._frame.needs_input:
                packed = b""
            elif not (packed := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                raise EOFError("the compressed data ends early")
            data = self._frame.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _after_padding(self, packed: bytes) -> bytes:
        while not (rest := packed.lstrip(b"\0")):
            if not (packed := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                break
        return rest


def _padded_frames(file: IO[bytes], new_decompressor: Callable[[], Any]) -> IO[bytes]:
    return io.BufferedReader(_PaddedFrames(file, new_decompressor))


class Unpacked:
    def __init__(self, file: io.BufferedReader, packed: int, context: Context) -> None:
        head = file.peek(8)
        opener = next((each for magic, each in _OPENERS.items() if re.match(magic, head)), None)
        self.compressed = opener is not None
        self._stream: IO[bytes] = opener(file) if opener else file
        self._packed, self._context, self._position = packed, context, 0

    def read(self, count: int) -> bytes:
        try:
            data = self._stream.read(count)
        except _DAMAGE as error:
            raise UnreadableError(f"it is truncated or corrupt ({error})") from None
        self._position += len(data)
        self._context.enforce_size(self._packed, self._position, 0)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise UnreadableError("its members overlap one another")
        while self._position < position and self.read(min(position - self._position, CHUNK)):
            pass


@contextmanager
def unpacked(path: Path, context: Context) -> Iterator[Unpacked]:
    with path.open("rb") as file:
        yield Unpacked(file, path.stat().st_size, context)
