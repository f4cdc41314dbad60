"""Finds the HFS+ or APFS volume on a disk, behind a partition map or not."""

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.unsupported import UnsupportedError

_SECTOR = 512
_HEAD_BYTES = 36 << 10  # reaches the mark of an ISO 9660 volume
_MOST_PARTITIONS = 16  # hdiutil writes three at most
# Each file system's mark, and where it stands.
_READABLE = ((b"H+\0\4", 1024, "HFS+"), (b"HX\0\5", 1024, "HFS+"), (b"NXSB", 32, "APFS"))
_OTHERS = ((b"\x55\xaa", 510), (b"ER", 0), (b"BD", 1024), (b"CD001", 32769), (b"BEA01", 32769))

ReadDisk = Callable[[int, int], bytes]  # takes an offset and a count


class Partition(NamedTuple):
    file_system: str
    offset: int
    size: int


def find_partitions(read: ReadDisk, size: int) -> list[Partition]:
    """The partitions that can be read. There is at least one, or the error says why not."""
    head = read(0, _HEAD_BYTES).ljust(_HEAD_BYTES, b"\0")
    if file_system := _file_system(head):
        return [Partition(file_system, 0, size)]
    found = [
        Partition(file_system, offset, length)
        for offset, length in sorted(set(_mapped(head)))
        if offset < size and (file_system := _file_system(read(offset, 3 * _SECTOR)))
    ]
    if found:
        return found
    if any(head.startswith(mark, offset) for mark, offset in _OTHERS):
        raise UnsupportedError("its file system is neither HFS+ nor APFS")
    raise UnreadableError("it is truncated or not a disk image")


def _file_system(head: bytes) -> str:
    return next((name for mark, offset, name in _READABLE if head.startswith(mark, offset)), "")


def _mapped(head: bytes) -> Iterator[tuple[int, int]]:
    """The offset and size of each partition in an Apple, GUID or MBR map."""
    block = int.from_bytes(head[2:4])
    if head.startswith(b"ER") and block in (_SECTOR, 2048) and head.startswith(b"PM", block):
        for entry in range(block, block * (_MOST_PARTITIONS + 1), block):
            mark, first, count = struct.unpack_from(">2s6x2I", head, entry)
            if mark == b"PM":
                yield first * block, count * block
    elif head.startswith(b"EFI PART", _SECTOR):
        for index in range(_MOST_PARTITIONS):
            first, last = struct.unpack_from("<2Q", head, 2 * _SECTOR + 128 * index + 32)
            yield first * _SECTOR, (last + 1 - first) * _SECTOR
    elif head.startswith(b"\x55\xaa", 510):
        for first, count in struct.iter_unpack("<8x2I", head[446:510]):
            yield first * _SECTOR, count * _SECTOR
