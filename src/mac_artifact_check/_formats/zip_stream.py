"""Reads a zip member's bytes from its position alone, so that any process can."""

import bz2
import io
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_STORED

from isal import igzip_lib, isal_zlib

from mac_artifact_check._errors import UnreadableError

METHODS = (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2)
_LOCAL_HEADER = struct.Struct("<4s22x2H")
_BLOCK = 1 << 16
_AT_ONCE = 1 << 20  # a member up to this size is inflated in one call
_MISMATCH = "is corrupt: its size or checksum is wrong"


class DamagedZipError(UnreadableError):
    """A zip archive is cut short, or its bytes do not match its directory."""


class ZipMember(NamedTuple):
    archive: Path
    name: str
    header_offset: int
    end_offset: int  # where the next member starts
    method: int
    packed_size: int
    size: int
    crc: int

    def damaged(self, how: str) -> DamagedZipError:
        return DamagedZipError(f"member {self.name} {how}")

    def seek_data(self, archive: IO[bytes]) -> None:
        archive.seek(max(self.header_offset, 0))
        header = archive.read(_LOCAL_HEADER.size).ljust(_LOCAL_HEADER.size, b"\0")
        magic, name, extra = _LOCAL_HEADER.unpack(header)
        if magic != b"PK\x03\x04":
            raise self.damaged("is not where the archive's directory says")
        if archive.seek(name + extra, io.SEEK_CUR) + self.packed_size > self.end_offset:
            raise self.damaged("overlaps the next one")

    def head(self, archive: IO[bytes], count: int) -> bytes:
        """The first bytes, at the least cost: this runs for every member."""
        self.seek_data(archive)
        if self.method == ZIP_STORED:
            return archive.read(min(count, self.packed_size))
        if self.method == ZIP_DEFLATED:
            packed = archive.read(min(512, self.packed_size))
            try:  # zlib, unlike ISA-L, stops as soon as it has enough
                head = zlib.decompressobj(-15).decompress(packed, count)
            except zlib.error:
                raise self.damaged("is corrupt") from None
            if len(head) >= min(count, self.size):
                return head
        with self.open() as stream:
            return stream.read(count)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Inflater(self))

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)

    @property
    def is_small(self) -> bool:
        return self.method == ZIP_DEFLATED and max(self.size, self.packed_size) <= _AT_ONCE

    def packed(self, archive: IO[bytes]) -> bytes:
        self.seek_data(archive)
        return archive.read(self.packed_size)

    def read_small(self, archive: IO[bytes]) -> bytes:
        """All of a member that `is_small`, with its CRC checked. A stream would cost far more."""
        try:
            data = isal_zlib.decompressobj(-15).decompress(self.packed(archive), self.size + 1)
        except igzip_lib.IsalError:  # type: ignore[misc]
            raise self.damaged("is corrupt") from None
        if len(data := data[: self.size]) < self.size or isal_zlib.crc32(data) != self.crc:
            raise self.damaged(_MISMATCH)
        return data

    @contextmanager
    def verifying(self) -> Iterator[Callable[[], IO[bytes]]]:
        """Yields `open`, and checks the CRC afterwards without inflating the member again."""
        furthest = _Inflater(self)
        furthest.close()

        def keep_if_furthest(closed: _Inflater) -> None:
            nonlocal furthest
            if closed.position > furthest.position:
                furthest = closed

        yield lambda: io.BufferedReader(_Inflater(self, keep_if_furthest))
        furthest.finish()


class _Inflater(io.RawIOBase):
    """Never gives more than the declared size, and checks the CRC on reaching it."""

    def __init__(
        self, member: ZipMember, on_close: Callable[["_Inflater"], None] | None = None
    ) -> None:
        self._on_close = on_close
        self._member, self._archive = member, member.archive.open("rb")
        self._inflater = isal_zlib.decompressobj(-15) if member.method == ZIP_DEFLATED else None
        self._bzip2 = bz2.BZ2Decompressor() if member.method == ZIP_BZIP2 else None
        self._unread, self.position, self._crc = member.packed_size, 0, 0
        member.seek_data(self._archive)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Forwards only, which is all that the readers need."""
        target = offset + (self.position if whence == io.SEEK_CUR else 0)
        while self.position < target and self._next(min(target - self.position, 4 * _BLOCK)):
            pass
        return self.position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if not self.closed and self._on_close:
            self._on_close(self)
        self._archive.close()
        super().close()

    def finish(self) -> None:
        """Reads what is left, so that the CRC is checked. It may have been closed meanwhile."""
        with self._member.archive.open("rb") as self._archive:
            self._member.seek_data(self._archive)
            self._archive.seek(self._member.packed_size - self._unread, io.SEEK_CUR)
            while self._next(4 * _BLOCK):
                pass
        if self._crc != self._member.crc:  # an earlier reader may have swallowed the error
            raise self._member.damaged(_MISMATCH)

    def _next(self, count: int) -> bytes:
        count = min(count, self._member.size - self.position)
        if not count:
            return b""
        unpack = self._inflate if self._inflater else self._bunzip if self._bzip2 else self._packed
        data = unpack(count)
        self.position += len(data)
        self._crc = isal_zlib.crc32(data, self._crc)
        if not data or (self.position == self._member.size and self._crc != self._member.crc):
            raise self._member.damaged(_MISMATCH)
        return data

    def _packed(self, count: int) -> bytes:
        data = self._archive.read(min(count, self._unread))
        self._unread -= len(data)
        return data

    def _inflate(self, count: int) -> bytes:
        assert self._inflater
        while True:
            packed = self._inflater.unconsumed_tail or self._packed(_BLOCK)
            try:
                data = self._inflater.decompress(packed, count)
            except igzip_lib.IsalError:  # type: ignore[misc]
                raise self._member.damaged("is corrupt") from None
            if data or not packed or self._inflater.eof:
                return data

    def _bunzip(self, count: int) -> bytes:
        assert self._bzip2
        while True:
            packed = self._packed(_BLOCK) if self._bzip2.needs_input else b""
            try:
                data = self._bzip2.decompress(packed, count)
            except (OSError, EOFError):
                raise self._member.damaged("is corrupt") from None
            if data or not packed:
                return data
