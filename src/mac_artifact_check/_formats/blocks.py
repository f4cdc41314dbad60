"""Expands data that was compressed in separate blocks, as a dmg or a pbzx payload is."""

import bz2
import lzma
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from isal import isal_zlib

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.unsupported import UnsupportedError
from mac_artifact_check._formats.workers import in_batches

_BATCH_BYTES = 8 << 20
_XZ_MEMORY_BYTES = 256 << 20  # a header can ask for a dictionary of 4 GiB
_DAMAGE: tuple[Any, ...] = (OSError, EOFError, IndexError, isal_zlib.error, lzma.LZMAError)


class Block(NamedTuple):
    codec: str  # a key of _DECODERS
    packed: Extent
    offset: int  # of its expanded bytes
    size: int

    def expand(self) -> bytes:
        try:
            data = _DECODERS[self.codec](self.packed.read(), self.size + 1)
        except _DAMAGE:
            data = None
        if data is None or len(data) != self.size:
            raise UnreadableError(f"it is damaged at byte {self.packed.offset:,}")
        return data


def expand_blocks(
    blocks: Sequence[Block], size: int, context: Context
) -> tuple[Path, dict[int, int]]:
    """A scratch file of `size` bytes with each block in its place, and their CRC-32s by offset."""
    target = context.scratch_file()
    with target.open("wb") as file:
        file.truncate(size)
    total = sum(block.size for block in blocks)
    results = context.workers.map(partial(_write, target), in_batches(blocks, _BATCH_BYTES), total)
    return target, {offset: crc for batch in results for offset, crc in batch.items()}


def _write(target: Path, blocks: list[Block]) -> dict[int, int]:
    checksums = {}
    with target.open("r+b") as file:
        for block in blocks:
            data = block.expand()
            file.seek(block.offset)
            file.write(data)
            checksums[block.offset] = isal_zlib.crc32(data)
    return checksums


def _adc(packed: bytes, most: int) -> bytes:
    """Apple Data Compression: runs of literal bytes, and copies of earlier output."""
    out, position = bytearray(), 0
    while position < len(packed) and len(out) < most:
        code = packed[position]
        if code & 0x80:
            end = position + 2 + (code & 0x7F)
            out += packed[position + 1 : end]
            position = end
            continue
        if code & 0x40:
            count, back = (code & 0x3F) + 4, packed[position + 1] << 8 | packed[position + 2]
            position += 3
        else:
            count, back = (code >> 2) + 3, (code & 3) << 8 | packed[position + 1]
            position += 2
        if (start := len(out) - back - 1) < 0:
            raise EOFError
        earlier = out[start : start + count]  # shorter than `count` if the copy overlaps itself
        out += (earlier * (count // len(earlier) + 1))[:count]
    return bytes(out)


def _lzfse(packed: bytes, most: int) -> bytes:
    import ctypes

    out = ctypes.create_string_buffer(most)
    return ctypes.string_at(out, _lzfse_decoder()(out, most, packed, len(packed), None))


@cache
def _lzfse_decoder() -> Any:
    """Apple's own function in the lzfse module, whose `decompress` has no bound on its output."""
    if sys.platform == "win32":  # where the module does not export it
        raise UnsupportedError("LZFSE images cannot be read on Windows")
    from ctypes import CDLL, c_char_p, c_size_t, c_void_p

    import lzfse

    decode = CDLL(lzfse.__file__).lzfse_decode_buffer
    decode.argtypes, decode.restype = (c_char_p, c_size_t, c_char_p, c_size_t, c_void_p), c_size_t
    return decode


# Each takes the packed bytes, and the most that it may return.
_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "raw": lambda packed, most: packed,
    "adc": _adc,
    "zlib": lambda packed, most: isal_zlib.decompressobj().decompress(packed, most),
    "bzip2": lambda packed, most: bz2.BZ2Decompressor().decompress(packed, most),
    "lzfse": _lzfse,
    "xz": lambda packed, most: lzma.LZMADecompressor(memlimit=_XZ_MEMORY_BYTES).decompress(
        packed, most
    ),
}
