"""The yardstick: the reading that any full check of a wheel must do, and nothing else.

On one thread and the standard library, it inflates every arm64 slice, hashes its pages and
lists its external symbols. It trusts its input and applies no rule.

Usage: python benchmarks/floor.py WHEEL
"""

import hashlib
import struct
import sys
import zipfile
import zlib

THIN_MAGIC, FAT_MAGIC = 0xCFFAEDFE, 0xCAFEBABE
CPU_ARM64 = 0x0100000C
SYMTAB, DYSYMTAB = 0x02, 0x0B
PAGE, BLOCK = 1 << 12, 1 << 18


def first_word(archive, entry):
    """Cheaper than opening the member, which matters with ten thousand of them."""
    archive.seek(entry.header_offset + 26)
    name, extra = struct.unpack("<2H", archive.read(4))
    archive.seek(name + extra, 1)
    start = archive.read(512)
    if entry.compress_type == zipfile.ZIP_DEFLATED:
        start = zlib.decompressobj(-zlib.MAX_WBITS).decompress(start, 4)
    return int.from_bytes(start[:4])


def hashed(stream, size):
    block = stream.read(size)
    pages = memoryview(block)
    for offset in range(0, len(block), PAGE):
        hashlib.sha256(pages[offset : offset + PAGE]).digest()
    return block


def symbol_count(stream, fat):
    if fat:
        slices = [struct.unpack(">I4xI8x", stream.read(20)) for _ in range(stream.read(8)[7])]
        stream.seek(dict(slices)[CPU_ARM64])
    origin = stream.tell()
    commands = {}
    for _ in range(struct.unpack("<16xI12x", stream.read(32))[0]):
        kind, size = struct.unpack("<2I", stream.read(8))
        commands[kind] = stream.read(size - 8)
    table, _, pool, pool_size = struct.unpack("<4I", commands[SYMTAB])
    first, defined, _, undefined = struct.unpack_from("<8x4I", commands[DYSYMTAB])
    while ahead := origin + table - stream.tell():
        hashed(stream, min(ahead, BLOCK))
    tail = hashed(stream, pool + pool_size - table)
    entries = tail[16 * first : 16 * (first + defined + undefined)]
    starts = (pool - table + offset for (offset,) in struct.iter_unpack("<I12x", entries))
    return len({tail[start : tail.index(b"\0", start)] for start in starts})


def main(path):
    total = 0
    with open(path, "rb") as archive, zipfile.ZipFile(path) as wheel:  # noqa: PTH123
        for entry in wheel.infolist():
            word = first_word(archive, entry) if entry.file_size > 32 else 0
            if word in (THIN_MAGIC, FAT_MAGIC):
                with wheel.open(entry) as stream:
                    total += symbol_count(stream, word == FAT_MAGIC)
    print(total, "symbols")


if __name__ == "__main__":
    main(sys.argv[1])
