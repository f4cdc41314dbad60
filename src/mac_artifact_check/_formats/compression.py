"""Reads a file that may be compressed: forwards only, and within the limits."""

import bz2
import io
import lzma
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
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, isal_zlib.error, lzma.LZMAError, zstd.ZstdError)


class Unpacked:
    def __init__(self, file: io.BufferedReader, packed: int, context: Context) -> None:
        head = file.peek(8)
        opener = next((each for magic, each in _OPENERS.items() if head.startswith(magic)), None)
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
