"""Recognises Mach-O files by magic, and lists their slices."""

import struct
from typing import NamedTuple

from mac_artifact_check._macho.commands import Span
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import Defect, FileType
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
TABLE_BYTES = 8 + 32 * _OLDEST_CLASS_VERSION  # enough for any table of slices
_LINKER_INPUTS = (b"!<arch>", b"\xde\xc0\x17\x0b", b"BC\xc0\xde")  # archives and bitcode
_SUBTYPE_MASK = 0xFFFFFF
_ARM64 = 0x100000C
_CPUS = {7: "i386", 0x1000007: "x86_64", 12: "arm", _ARM64: "arm64", 18: "ppc", 0x1000012: "ppc64"}


class Slice(NamedTuple):
    architecture: str
    subtype: int
    span: Span

    @property
    def is_arm64(self) -> bool:
        return self.architecture.startswith("arm64")


def is_macho(head: bytes) -> bool:
    """Judge a file by its first eight bytes."""
    if head[:4] in _FAT:
        return 0 < int.from_bytes(head[4:8]) < _OLDEST_CLASS_VERSION
    return head[:4] in _THIN


def architecture(cpu: int, subtype: int) -> str:
    if cpu == _ARM64 and subtype & _SUBTYPE_MASK == 2:
        return "arm64e"
    return _CPUS.get(cpu, f"cpu {cpu:#x}")


def read_slices(head: bytes, size: int) -> list[Slice]:
    if not is_macho(head):
        raise MalformedError("it has no Mach-O magic number")
    if order := _THIN.get(head[:4]):
        cpu, subtype = struct.unpack_from(f"{order}2I", head, 4)
        return [_slice(cpu, subtype, 0, size)]
    entry = struct.Struct(_FAT[head[:4]])
    count = int.from_bytes(head[4:8])
    return [_slice(*entry.unpack_from(head, 8 + entry.size * index)) for index in range(count)]


def _slice(cpu: int, subtype: int, start: int, size: int) -> Slice:
    return Slice(architecture(cpu, subtype), subtype & _SUBTYPE_MASK, Span(start, size))


def file_type(head: bytes) -> FileType | None:
    """What a slice holds, by its first bytes; None if it is nothing that belongs in one."""
    if order := _THIN.get(head[:4]):
        (kind,) = struct.unpack_from(f"{order}I", head, 12)
        return FileType(kind) if kind in list(FileType) else FileType.OTHER
    return FileType.OTHER if head.startswith(_LINKER_INPUTS) else None


def table_defects(slices: list[Slice], chosen: Slice, size: int) -> list[Defect]:
    if chosen.span.offset % PAGE_SIZE:
        return [Defect("slice-alignment")]
    sound = (
        len(slices) <= 16
        and not overlap(each.span for each in slices)
        and all(each.span.end <= size and each.span.offset % 4096 == 0 for each in slices)
        and len({(each.architecture, each.subtype) for each in slices}) == len(slices)
    )
    return [] if sound else [Defect("bad-slice-table")]
