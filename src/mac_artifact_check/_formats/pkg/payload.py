"""The files that a pkg installs: a cpio archive, compressed as a whole or in pbzx blocks."""

import stat
import struct
from collections.abc import Iterator
from typing import IO, cast

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.blocks import Block, expand_blocks
from mac_artifact_check._formats.compression import Unpacked
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import MAX_PATH
from mac_artifact_check._formats.stored import StoredMember
from mac_artifact_check._formats.unsupported import UnsupportedError

_PBZX_HEADER_BYTES = 12
_PBZX_BLOCK = struct.Struct(">2Q")
# In octal: the mark, device and inode, mode, number of links, and the sizes of name and data.
_CPIO_HEADER = struct.Struct("6s12s6s12x6s17x6s11s")
_CPIO_MARK = b"070707"
_DAMAGED = "it is damaged: its payload cannot be read"


def expand_payload(payload: Extent, context: Context) -> Extent:
    """The cpio archive, uncompressed."""
    if payload.read(4) == b"pbzx":
        archive = _expand_pbzx(payload, context)
    else:
        with payload.open() as file:
            stream = Unpacked(file, payload.size, context)
            expanded = context.spool(cast("IO[bytes]", stream)) if stream.compressed else None
        archive = Extent.whole(expanded) if expanded else payload
    if archive.read(len(_CPIO_MARK)) != _CPIO_MARK:
        raise UnsupportedError("its payload is not a cpio archive of the kind that pkgbuild writes")
    return archive


def _expand_pbzx(payload: Extent, context: Context) -> Extent:
    blocks: list[Block] = []
    position, end = _PBZX_HEADER_BYTES, 0
    while position < payload.size:
        header = payload.part(position, _PBZX_BLOCK.size, "its payload")
        size, packed_size = _PBZX_BLOCK.unpack(header.read())
        packed = payload.part(position + header.size, packed_size, "its payload")
        context.limits.enforce("read_bytes", max(size, packed_size), "one of its compressed blocks")
        blocks.append(Block("raw" if size == packed_size else "xz", packed, end, size))
        position, end = position + header.size + packed_size, end + size
        context.enforce_size(payload.size, end, len(blocks))
    return Extent.whole(expand_blocks(blocks, end, context)[0])


def cpio_members(archive: Extent) -> Iterator[StoredMember]:
    linked: dict[bytes, Extent] = {}  # of several hard links, the later ones may have no data
    with archive.open() as stream:
        while True:
            try:
                mark, inode, *numbers = _CPIO_HEADER.unpack(stream.read(_CPIO_HEADER.size))
                mode, links, name_size, size = (int(number, 8) for number in numbers)
            except (struct.error, ValueError):
                raise UnreadableError(_DAMAGED) from None
            if mark != _CPIO_MARK or name_size <= 0 or mode < 0 or mode > 0xFFFF:
                raise UnreadableError(_DAMAGED)
            name = stream.read(name_size).partition(b"\0")[0].decode(errors="replace")
            if name == "TRAILER!!!":
                return
            data = archive.part(stream.tell(), size, name)
            stream.seek(size, 1)
            if stat.S_ISLNK(mode):
                yield StoredMember(
                    name, mode, None, data.read(MAX_PATH + 1).decode(errors="replace")
                )
            elif stat.S_ISDIR(mode):
                yield StoredMember(name, mode)
            elif stat.S_ISREG(mode):
                if links > 1 and size:
                    linked[inode] = data
                yield StoredMember(name, mode, linked.get(inode, data) if links > 1 else data)
