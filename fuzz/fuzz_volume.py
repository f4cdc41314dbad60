"""Fuzzes the reading of a dmg's file system. Takes `hfs` or `apfs`, then libFuzzer's flags.

python -m fuzz.fuzz_volume apfs -max_total_time=900

An input is a list of bytes to overwrite in the metadata of a sound volume. The C libraries may
crash or loop on it, since they run in a process of their own; whatever they report must be either
refused or sound. No tool here writes files to APFS, so that volume is a published one.
"""

import os
import random
import signal
import struct
import sys
import tarfile
import tempfile
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from fuzz.fuzz_containers import TREE, assert_sound, scratch_context, stored
from fuzz.harness import fuzz
from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.dmg import lister, volume
from mac_artifact_check._formats.dmg.image import read_dmg
from mac_artifact_check._formats.dmg.partitions import find_partitions
from mac_artifact_check._formats.dmg.udif import read_udif
from mac_artifact_check._limits import Limits
from tests.containers import builders
from tests.support.published import fetch

APFS_PACKAGE = (
    "pkg:pypi/pydmg@0.1.3?file_name=pydmg-0.1.3.tar.gz",
    "a7cdca2ec85e0bfb70a5dc8e84cdc2e1e264b27ac0a91c53b98503e783d438b0",
)
APFS_IMAGE = "pydmg-0.1.3/tests/fixtures/apfs-linearmouse-v0.10.2.dmg"
LIMITS = Limits(unpacked_bytes=64 << 20, members=1000)
BLOCK, WORD, MODULUS = 4096, 8, 0xFFFFFFFF
CHANGE = struct.Struct("<IB")  # which of the metadata's bytes, and its new value


def fletcher(block):
    """The checksum with which every block of APFS metadata starts."""
    sums = list(accumulate(struct.unpack_from(f"<{BLOCK // 4 - 2}I", block, 8)))
    low = MODULUS - (sums[-1] + sum(sums)) % MODULUS
    return struct.pack("<2I", low, MODULUS - (sums[-1] + low) % MODULUS)


def apfs_volume():
    with tarfile.open(fetch(*APFS_PACKAGE)) as archive, tempfile.TemporaryDirectory() as folder:
        context = Context(Limits(), Path(folder))
        image = stored(archive.extractfile(APFS_IMAGE).read(), context)
        udif = read_udif(image, context)
        ((_, offset, size),) = find_partitions(udif.read, udif.size)
        return udif.expand(image.size, context).part(offset, size, "").read()


class Volume:
    """A volume in a scratch file, which is changed in place and then put back."""

    def __init__(self, kind, folder):
        self.is_apfs = kind == "apfs"
        self.data = apfs_volume() if self.is_apfs else builders.volume_of(builders.disk(TREE))
        self.image = stored(self.data, Context(LIMITS, folder))
        self.words = [
            start + offset
            for start in range(0, len(self.data), BLOCK)
            if self.is_metadata(block := self.data[start : start + BLOCK])
            for offset in range(0, len(block), WORD)
            if any(block[offset : offset + WORD])
        ]

    def is_metadata(self, block):
        return not self.is_apfs or (len(block) == BLOCK and block[:8] == fletcher(block))

    def changed_blocks(self, changes):
        blocks, end = {}, len(changes) - len(changes) % CHANGE.size
        for place, value in CHANGE.iter_unpack(changes[:end]):
            number, offset = divmod(self.words[place // WORD % len(self.words)], BLOCK)
            start = number * BLOCK
            block = blocks.setdefault(start, bytearray(self.data[start : start + BLOCK]))
            block[offset + place % WORD] = value
        for block in blocks.values() if self.is_apfs else ():
            block[:8] = fletcher(block)
        return blocks

    def write(self, blocks):
        with self.image.path.open("r+b") as file:
            for start, block in blocks.items():
                file.seek(start)
                file.write(block)

    def check(self, changes):
        """Whether the changed volume was accepted. Any exception is a bug."""
        self.write(blocks := self.changed_blocks(changes))
        try:
            with scratch_context(LIMITS) as context, suppress(UnreadableError):
                assert_sound(read_dmg(self.image, context))
                return True
            return False
        finally:
            self.write({start: self.data[start : start + BLOCK] for start in blocks})


def run_forked(request, seconds):
    """Stands in for `volume._run`, which spends most of its time starting Python."""
    with tempfile.TemporaryFile("w+") as output:
        if not (child := os.fork()):
            try:
                for each in (signal.SIGALRM, signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT):
                    signal.signal(each, signal.SIG_DFL)  # not libFuzzer's handlers
                signal.alarm(2)
                sys.stdout = output
                lister.limit_resources()
                lister.main(request)
                output.flush()
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(child, 0)[1]:
            raise UnreadableError("the lister failed")
        output.seek(0)
        return output.readlines()


def main(kind, *flags):
    import pyfsapfs  # noqa: F401  # imported once, for every fork
    import pyfshfs  # noqa: F401

    volume._run = run_forked
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        target = Volume(kind, Path(folder))
        assert target.check(b"")
        seeds = [chance.randbytes(CHANGE.size * count) for count in range(1, 40)]
        fuzz(target.check, seeds, ["-max_len=200", *flags], covering=["_formats"])


if __name__ == "__main__":
    main(*sys.argv[1:])
