"""UDIF, the wrapper of most dmg files: a disk's sectors in compressed runs, then their index."""

import plistlib
import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from isal.isal_zlib import crc32_combine

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.blocks import Block, expand_blocks
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.envelopes import DiskImage
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.unsupported import UnsupportedError

SECTOR = 512
_TRAILER = struct.Struct(">4s20xQ28xI152x2Q64x2Q200x")
_SIGNATURE_LENGTH = slice(304, 312)
_TABLE = struct.Struct(">4s4xQ8xQ32xI4xI128x")
_RUN = struct.Struct(">I4x4Q")
_ZEROS, _RAW, _FREE, _COMMENT, _END = 0, 1, 2, 0x7FFFFFFE, 0xFFFFFFFF
_CODECS = dict(enumerate(("adc", "zlib", "bzip2", "lzfse", "xz"), 0x80000004))
_CRC32, _ALL_BITS = 2, 0xFFFFFFFF
_RAW_BLOCK_BYTES = 1 << 20
_LARGEST_DISK_BYTES = 1 << 40


class _Table(NamedTuple):
    """One partition's runs."""

    runs: list[Block | int]  # a number stands for so many zeros, which the checksum covers
    checksum: int  # zero if it has none that we know


class Udif(NamedTuple):
    tables: list[_Table]
    blocks: list[Block]  # in the order of the disk; whatever lies between them is zeros
    size: int  # of the disk
    envelope: DiskImage

    def read(self, offset: int, count: int) -> bytes:
        """A few bytes of the disk, without expanding the rest."""
        data = bytearray(count)
        first = bisect_right(self.blocks, offset, key=lambda block: block.offset + block.size)
        for block in self.blocks[first : first + count // SECTOR + 2]:
            start, end = max(offset, block.offset), min(offset + count, block.offset + block.size)
            if start < end:
                piece = block.expand()[start - block.offset : end - block.offset]
                data[start - offset : end - offset] = piece
        return bytes(data)

    def expand(self, packed: int, context: Context) -> Extent:
        """The whole disk as a scratch file. Its checksums are verified, as a Mac would."""
        context.enforce_size(packed, sum(block.size for block in self.blocks), 0)
        path, checksums = expand_blocks(self.blocks, self.size, context)
        for table in self.tables:
            crc = 0
            for run in table.runs:
                if isinstance(run, int):
                    crc = crc32_combine(crc ^ _ALL_BITS, 0, run) ^ _ALL_BITS
                else:
                    crc = crc32_combine(crc, checksums[run.offset], run.size)
            if table.checksum not in (0, crc):
                raise UnreadableError("it is damaged: its contents do not match its checksum")
        return Extent.whole(path)


def read_udif(image: Extent, context: Context) -> Udif | None:
    """None if the image does not end in a UDIF trailer."""
    trailer = image.part(max(image.size - SECTOR, 0), min(image.size, SECTOR), "its end").read()
    if len(trailer) < SECTOR or not trailer.startswith(b"koly"):
        return None
    _, start, segments, *spans = _TRAILER.unpack(trailer)
    if segments > 1:
        raise UnsupportedError("it is one part of a segmented disk image")
    if not spans[1]:
        raise UnsupportedError("it is a disk image in a format from before Mac OS X 10.2")
    index = image.part(spans[0], spans[1], "its index")
    signature = image.part(spans[2] if spans[3] else 0, spans[3], "its signature")
    context.limits.enforce("read_bytes", index.size, "its index")
    context.limits.enforce("read_bytes", signature.size, "its signature")
    data = image.part(start, max(image.size - start, 0), "its data")
    tables, size = [], 0
    for raw in _raw_tables(index.read()):
        table, size = _table(raw, data, size, context)
        tables.append(table)
    blocks = [run for table in tables for run in table.runs if isinstance(run, Block)]
    hashed = bytearray(trailer)
    hashed[_SIGNATURE_LENGTH] = bytes(8)
    signed = image._replace(size=signature.offset - image.offset)
    return Udif(tables, blocks, size, DiskImage("", signature.read(), signed, bytes(hashed)))


def _raw_tables(index: bytes) -> list[bytes]:
    """The partitions' tables, in the order of the disk."""
    try:
        entries = plistlib.loads(index.rstrip(b"\0"), fmt=plistlib.FMT_XML)["resource-fork"]["blkx"]
        return sorted((entry["Data"] for entry in entries), key=_TABLE.unpack_from)
    except (ExpatError, ValueError, LookupError, TypeError, AttributeError, struct.error):
        raise UnreadableError("it is damaged: its index cannot be read") from None


def _table(raw: bytes, data: Extent, end: int, context: Context) -> tuple[_Table, int]:
    """The table, and where its last run ends. `end` is where the runs before it end."""
    magic, first_sector, base, checksum_kind, checksum = _TABLE.unpack_from(raw)
    if magic != b"mish":
        raise UnreadableError("it is damaged: its index cannot be read")
    runs: list[Block | int] = []
    for position in range(_TABLE.size, len(raw) - _RUN.size + 1, _RUN.size):
        kind, sector, sectors, packed_offset, packed_size = _RUN.unpack_from(raw, position)
        if kind in (_COMMENT, _END) or not sectors:
            continue
        offset, size = (first_sector + sector) * SECTOR, sectors * SECTOR
        if offset < end or offset + size > _LARGEST_DISK_BYTES:
            raise UnreadableError("it is damaged: its index lists parts that overlap")
        end = offset + size
        if kind == _ZEROS:
            runs.append(size)
        elif kind != _FREE:
            packed = data.part(base + packed_offset, packed_size, "part of the disk")
            runs += _blocks(kind, packed, offset, size, context)
    return _Table(runs, checksum if checksum_kind == _CRC32 else 0), end


def _blocks(kind: int, packed: Extent, offset: int, size: int, context: Context) -> Iterator[Block]:
    if kind in _CODECS:
        context.limits.enforce("read_bytes", max(size, packed.size), "one of its compressed blocks")
        yield Block(_CODECS[kind], packed, offset, size)
    elif kind == _RAW:  # which may be as large as the disk
        for start in range(0, size, _RAW_BLOCK_BYTES):
            count = min(size - start, _RAW_BLOCK_BYTES)
            yield Block("raw", packed.part(start, count, "part of the disk"), offset + start, count)
    else:
        raise UnsupportedError(f"it is compressed by an unknown method ({kind:#x})")
