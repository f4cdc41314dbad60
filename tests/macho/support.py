"""Reads bytes with our reader, and makes the tables that no linker would write."""

import io
import struct

from macholib import mach_o

from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.reader import read_macho
from tests.support import macho_edit as edit


def read(data, **limits):
    return read_macho(lambda: io.BytesIO(data), len(data), Limits(**limits))


def image(data):
    macho = read(data)
    assert macho.damage == ""
    return macho.image


def with_table(data, kind, field, table):
    """Append a table, and aim the (offset, size) pair at byte `field` of a command at it."""
    return edit.poke_command(data + table, kind, field, "<II", len(data), len(table))


def with_binds(data, opcodes):
    return with_table(data, mach_o.LC_DYLD_INFO_ONLY, 16, opcodes)


def with_trie(data, trie):
    return with_table(data, mach_o.LC_DYLD_INFO_ONLY, 40, trie)


def make_trie(*nodes):
    """Each node is (export info or b"", [(label, index of the child)]); the first is the root."""
    sizes = [2 + len(info) + sum(len(label) + 5 for label, _ in edges) for info, edges in nodes]
    offsets = [0]
    for size in sizes:
        offsets.append(offsets[-1] + size)
    return b"".join(
        bytes([len(info), *info, len(edges)])
        + b"".join(label + b"\0" + _padded_uleb(offsets[child]) for label, child in edges)
        for info, edges in nodes
    )


def _padded_uleb(value):
    return struct.pack("4B", *(value >> shift & 0x7F | 0x80 for shift in (0, 7, 14)), value >> 21)


def metal_library(major, minor=0, system=0x81):
    return struct.pack("<4s3H2B2H72x", b"MTLB", 0x8001, 2, 9, 0, system, major, minor)
