"""Recognises Mach-O files by magic, and lists their slices."""

import struct
from typing import IO, NamedTuple

from mac_artifact_check._macho.commands import Span
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import Defect
from mac_artifact_check._macho.structure import PAGE_SIZE, overlap

MAGIC_64 = b"\xcf\xfa\xed\xfe"
_THIN = {
    MAGIC_64: "<",
    b"\xce\xfa\xed\xfe": "<",
    b"\xfe\xed\xfa\xce": ">",
    b"\xfe\xed\xfa\xcf": ">",
}
_FAT = {b"\xca\xfe\xba\xbe": ">4I4x", b"\xca\xfe\xba\xbf": ">2I2Q8x"}
_OLDEST_CLASS_VERSION = 45  # class files share the fat magic, with a version for a count
_ARM64 = 0x100000C
_CPUS = {7: "i386", 0x1000007: "x86_64", 12: "arm", _ARM64: "arm64", 18: "ppc", 0x1000012: "ppc64"}


class Slice(NamedTuple):
    architecture: str
    span: Span


def is_macho(head: bytes) -> bool:
    """Judge a file by its first eight bytes."""
    if head[:4] in _FAT:
        return 0 < int.from_bytes(head[4:8]) < _OLDEST_CLASS_VERSION
    return head[:4] in _THIN


def architecture(cpu: int, subtype: int) -> str:
    if cpu == _ARM64 and subtype & 0xFFFFFF == 2:
        return "arm64e"
    return _CPUS.get(cpu, f"cpu {cpu:#x}")


def read_slices(stream: IO[bytes], size: int) -> list[Slice]:
    head = stream.read(8)
    if not is_macho(head):
        raise MalformedError("it has no Mach-O magic number")
    if order := _THIN.get(head[:4]):
        cpu, subtype = struct.unpack(f"{order}2I", head[4:] + stream.read(4))
        return [Slice(architecture(cpu, subtype), Span(0, size))]
    entry = struct.Struct(_FAT[head[:4]])
    table = [entry.unpack(stream.read(entry.size)) for _ in range(int.from_bytes(head[4:]))]
    return [
        Slice(architecture(cpu, kind), Span(start, length)) for cpu, kind, start, length in table
    ]


def table_defects(slices: list[Slice], chosen: Slice, size: int) -> list[Defect]:
    if chosen.span.offset % PAGE_SIZE:
        return [Defect("slice-alignment")]
    sound = (
        len(slices) <= 16
        and not overlap(each.span for each in slices)
        and all(each.span.end <= size and each.span.offset % 4096 == 0 for each in slices)
        and sum(each.architecture == chosen.architecture for each in slices) == 1
    )
    return [] if sound else [Defect("bad-slice-table")]
