"""Fuzzes the readers of dmg, pkg and asar files. Takes a target, then libFuzzer's flags.

python -m fuzz.fuzz_containers udif -max_total_time=900

Each target wraps its input so that no checksum or compressor stands between a mutation and the
parser under test. The volumes inside a dmg have a fuzzer of their own.
"""

import lzma
import plistlib
import struct
import sys
import tempfile
import zlib
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from fuzz.harness import fuzz
from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.asar import read_asar
from mac_artifact_check._formats.blocks import Block
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.dmg.partitions import find_partitions
from mac_artifact_check._formats.dmg.udif import read_udif
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.pkg.installer import read_pkg
from mac_artifact_check._limits import Limits
from tests.containers import builders
from tests.formats.support import Link
from tests.support.builders import fixture

LIMITS = Limits(unpacked_bytes=4 << 20, read_bytes=1 << 20, members=200, table_entries=10_000)
TREE = {"A.app/a": fixture("tool")[:64], "A.app/._a": b"x", "b/c": Link("../d"), "d.node": b"d"}
FILES = {name: data for name, data in TREE.items() if not isinstance(data, Link)}
TINY_DISK = (bytes(1024) + b"H+\0\4").ljust(4096, b"\0")
CODECS = sorted(builders.CODECS)
IN_MEMORY = "/dev/shm" if sys.platform == "linux" else None  # where scratch files are quickest
BREAK = b"\xa5CUT"  # parts an input that has several pieces


def stored(data, context):
    path = context.scratch_file()
    path.write_bytes(data)
    return Extent.whole(path)


def assert_sound(contents):
    """Asserts what later stages rely on."""
    for file in contents.files:
        assert ".." not in file.path.split("/") and not file.path.startswith("/")
        assert len(contents.read_member(file.member)) == file.size


def udif(data, context):
    """The runs' bytes, a partition's table and the trailer; or, in one piece, a whole image."""
    if len(pieces := data.split(BREAK)) == 3:
        index = plistlib.dumps({"resource-fork": {"blkx": [{"Data": pieces[1]}]}})
        span = struct.pack(">2Q", len(pieces[0]), len(index))
        data = pieces[0] + index + pieces[2][:216] + span + pieces[2][232:]
    if image := read_udif(stored(data, context), context):
        with suppress(UnreadableError):
            find_partitions(image.read, image.size)
        assert image.expand(len(data), context).size == image.size


def udif_seeds():
    for codec in CODECS:
        image = builders.udif(TINY_DISK, codec, run_bytes=1024)
        start = image.index(b"<?xml")
        table = plistlib.loads(image[start:-512])["resource-fork"]["blkx"][0]["Data"]
        yield from (image, BREAK.join([image[:start], table, image[-512:]]))


def block(data, context):
    """A byte that picks the codec, then one compressed block."""
    codec = CODECS[sum(data[:1]) % len(CODECS)]
    assert len(Block(codec, stored(data[1:], context), 0, 8192).expand()) == 8192


def block_seeds():
    text = Path(__file__).read_bytes()[:8192].ljust(8192)
    for number, codec in enumerate(CODECS):
        yield bytes([number]) + builders.CODECS[codec][1](text)


def partitions(data, context):
    found = find_partitions(lambda offset, count: data[offset : offset + count], len(data))
    assert found and all(0 <= each.offset < len(data) for each in found)


def partitions_seeds():
    yield builders.disk({})[:4096]
    yield bytes(446) + struct.pack("<8x2I48x", 1, 8) + b"\x55\xaa" + TINY_DISK
    yield bytes(512) + b"EFI PART".ljust(544) + struct.pack("<2Q464x", 3, 10) + TINY_DISK


def xar(data, context):
    """The table of contents as text, then the heap."""
    table, _, heap = data.partition(BREAK)
    packed = zlib.compress(table)
    header = struct.pack(">4s2H2QI", b"xar!", 28, 1, len(packed), len(table), 0)
    assert_sound(read_pkg(stored(header + packed + heap, context), context))


def xar_seeds():
    for encoding in ("octet-stream", bytes), ("x-gzip", zlib.compress), ("x-xz", lzma.compress):
        part = builders.component(TREE, compress=bytes, scripts={"postinstall": b"#"})
        data = builders.pkg(part, signature=b"cms", ticket=b"s8ch", encoding=encoding)
        end = 28 + int.from_bytes(data[8:16])
        table = zlib.decompress(data[28:end]).replace(b'"sha1"', b'"none"')
        yield table + BREAK + data[end:]


def payload(data, context):
    installer = builders.xar(builders.component({}, "/usr") | {"Payload": data})
    assert_sound(read_pkg(stored(installer, context), context))


def payload_seeds():
    archive = builders.cpio(TREE)
    return [archive, builders.pbzx(archive, 300), builders.pbzx(archive, 50)]


def asar(data, context):
    assert_sound(read_asar(stored(data, context), context))


TARGETS = {
    "udif": (udif, udif_seeds),
    "block": (block, block_seeds),
    "partitions": (partitions, partitions_seeds),
    "xar": (xar, xar_seeds),
    "payload": (payload, payload_seeds),
    "asar": (asar, lambda: [builders.asar(FILES, unpacked={"A.app/._a"})]),
}


@contextmanager
def scratch_context(limits):
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as scratch:
        yield Context(limits, Path(scratch)).counting()


def check(target, data):
    """Whether the input was accepted. Any exception is a bug."""
    with scratch_context(LIMITS) as context, suppress(UnreadableError):
        TARGETS[target][0](data, context)
        return True
    return False


def main(target, *flags):
    fuzz(partial(check, target), list(TARGETS[target][1]()), flags, covering=["_formats"])


if __name__ == "__main__":
    main(*sys.argv[1:])
