"""Finds the oddities in a slice's layout that some dyld refuses."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from macholib import mach_o

from mac_artifact_check._macho.commands import Commands, Segment, Span
from mac_artifact_check._macho.facts import Defect, FileType

PAGE_SIZE = 16384
_PROTECTIONS = {
    "__TEXT": (5, "text-permissions"),
    "__DATA": (3, "data-permissions"),
    "__DATA_CONST": (3, "data-permissions"),
    "__LINKEDIT": (1, "linkedit-permissions"),
}
_READ_ONLY_FLAG = 0x10
_ZERO_FILL_TYPES = (0x01, 0x12)
_NO_DLOPEN_FLAG = 0x400
# The low bits of every command that carries LC_REQ_DYLD.
_KNOWN_REQUIRED = {0x18, 0x1C, 0x1F, 0x22, 0x23, 0x28, 0x33, 0x34, 0x35}


def find_defects(commands: Commands, file_type: FileType, flags: int) -> Iterator[Defect]:
    yield from _command_defects(commands, file_type)
    yield from _layout_defects(commands.segments)
    # dyld exempts libraries built for the shared cache, which carry real split-segment info.
    cacheable = (
        file_type is FileType.DYLIB and commands.span(mach_o.LC_CODE_SEGMENT_SPLIT_INFO).size
    )
    for segment in commands.segments:
        yield from _segment_defects(segment)
        if segment.name == "__DATA_CONST" and not (segment.flags & _READ_ONLY_FLAG or cacheable):
            yield Defect("data-const-flag")
    if file_type is FileType.EXECUTABLE:
        yield from _executable_defects(commands, flags)
    elif file_type is FileType.BUNDLE and flags & _NO_DLOPEN_FLAG:
        yield Defect("no-dlopen")
    if (strings := commands.fields(mach_o.LC_SYMTAB, 4))[3] and strings[2] % 8:
        yield Defect("string-pool-alignment", f"{strings[2]:#x}")


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _command_defects(commands: Commands, file_type: FileType) -> Iterator[Defect]:
    for rpath in _repeated(commands.rpaths[:64]):
        yield Defect("duplicate-rpath", rpath)
    for name in _repeated(link.name for link in commands.links[:256]):
        yield Defect("duplicate-link", name)
    if (uuids := len(commands.by_kind[mach_o.LC_UUID])) != 1:
        yield Defect("two-uuids" if uuids else "no-uuid")
    if not commands.links:
        yield Defect("no-links")
    if file_type is FileType.DYLIB and commands.install_name is None:
        yield Defect("no-install-name")
    if file_type is FileType.BUNDLE and commands.install_name is not None:
        yield Defect("bundle-install-name")
    for kind in commands.by_kind:
        if kind & mach_o.LC_REQ_DYLD and kind ^ mach_o.LC_REQ_DYLD not in _KNOWN_REQUIRED:
            yield Defect("unknown-required-command", f"{kind:#x}")


def overlap(spans: Iterable[Span]) -> bool:
    return any(a.end > b.offset for a, b in pairwise(sorted(s for s in spans if s.size)))


def _layout_defects(segments: list[Segment]) -> Iterator[Defect]:
    if not any(s.name == "__TEXT" and s.file.offset == 0 for s in segments):
        yield Defect("no-text")
    for name in _repeated(segment.name for segment in segments):
        yield Defect("duplicate-segment", name)
    mapped = [segment for segment in segments if segment.memory.size]
    if overlap(s.memory for s in mapped) or overlap(s.file for s in mapped):
        yield Defect("segment-overlap")
    for earlier, later in pairwise(mapped[:-1]):
        file_order = not later.file.size or later.file.offset >= earlier.file.offset
        if not file_order or later.memory.offset < earlier.memory.offset:
            yield Defect("segment-order", later.name)


def _segment_defects(segment: Segment) -> Iterator[Defect]:
    protection, kind = _PROTECTIONS.get(segment.name, (segment.protection, ""))
    if segment.protection != protection:
        yield Defect(kind, segment.name)
    if not segment.memory.size and not segment.protection:
        return  # never mapped, like Go's __DWARF
    if segment.file.size > segment.memory.size:
        yield Defect("filesize-exceeds-vmsize", segment.name)
    if segment.file.size and (segment.file.offset | segment.memory.offset) % PAGE_SIZE:
        yield Defect("segment-alignment", segment.name)
    for section in segment.sections:
        if section.memory.size and section.memory.end > segment.memory.end:
            yield Defect("section-overflow", section.name)
        if section.flags & 0xFF in _ZERO_FILL_TYPES and section.file_offset:
            yield Defect("zero-fill-offset", section.name)


def _executable_defects(commands: Commands, flags: int) -> Iterator[Defect]:
    if not commands.by_kind[mach_o.LC_LOAD_DYLINKER]:
        yield Defect("refused-executable", "is statically linked")
    elif not flags & mach_o.MH_PIE:
        yield Defect("refused-executable", "is not position-independent")
    elif not any(s.memory.offset == 0 and s.memory.size >= 1 << 32 for s in commands.segments):
        yield Defect("refused-executable", "has less than 4 GiB of page zero")
