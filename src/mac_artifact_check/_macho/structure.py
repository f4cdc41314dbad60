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
ZERO_FILL_TYPES = (0x01, 0x12)
_NO_DLOPEN_FLAG = 0x400
_HEADER_BYTES = 32
_FIXED_SIZES = {
    mach_o.LC_SYMTAB: 24,
    mach_o.LC_DYSYMTAB: 80,
    mach_o.LC_UUID: 24,
    mach_o.LC_MAIN: 24,
    mach_o.LC_DYLD_INFO: 48,
    mach_o.LC_DYLD_INFO_ONLY: 48,
    mach_o.LC_VERSION_MIN_MACOSX: 16,
    mach_o.LC_FUNCTION_STARTS: 16,
    mach_o.LC_CODE_SEGMENT_SPLIT_INFO: 16,
    mach_o.LC_DYLD_EXPORTS_TRIE: 16,
    mach_o.LC_DYLD_CHAINED_FIXUPS: 16,
}
# Commands that end in a list: their size without it, where its count is, and an item's size.
_LIST_SIZES = {mach_o.LC_BUILD_VERSION: (24, 20, 8), mach_o.LC_SEGMENT_64: (72, 64, 80)}
# The low bits of every command that carries LC_REQ_DYLD.
_KNOWN_REQUIRED = {0x18, 0x1C, 0x1F, 0x22, 0x23, 0x28, 0x33, 0x34, 0x35}


def find_defects(commands: Commands, file_type: FileType, flags: int) -> Iterator[Defect]:
    yield from _command_defects(commands, file_type)
    yield from _size_defects(commands)
    yield from _layout_defects(commands.segments, _HEADER_BYTES + commands.size)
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
    elif flags & _NO_DLOPEN_FLAG:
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
    if file_type is not FileType.DYLIB and commands.install_name is not None:
        yield Defect("bundle-install-name")
    if len(commands.by_kind[mach_o.LC_ID_DYLIB]) > 1:
        yield Defect("two-install-names")
    platforms = {build.platform for build in commands.builds()}
    if "macOS" in platforms and (others := platforms - {"macOS", "Mac Catalyst"}):
        yield Defect("two-platforms", min(others))
    for kind in commands.by_kind:
        if kind & mach_o.LC_REQ_DYLD and kind ^ mach_o.LC_REQ_DYLD not in _KNOWN_REQUIRED:
            yield Defect("unknown-required-command", f"{kind:#x}")


def _size_defects(commands: Commands) -> Iterator[Defect]:
    for kind, found in commands.by_kind.items():
        for command in found:
            expected = _FIXED_SIZES.get(kind, len(command))
            if kind in _LIST_SIZES:
                start, at, item = _LIST_SIZES[kind]
                expected = start + item * int.from_bytes(command[at : at + 4], "little")
            if len(command) != expected:
                yield Defect("command-size", mach_o.LC_NAMES[kind])


def overlap(spans: Iterable[Span]) -> bool:
    return any(a.end > b.offset for a, b in pairwise(sorted(s for s in spans if s.size)))


def _layout_defects(segments: list[Segment], header_bytes: int) -> Iterator[Defect]:
    text = next((s for s in segments if s.name == "__TEXT" and s.file.offset == 0), None)
    if text is None:
        yield Defect("no-text")
    elif text.file.size < header_bytes:
        yield Defect("commands-overflow")
    for name in _repeated(segment.name for segment in segments):
        yield Defect("duplicate-segment", name)
    if overlap(s.memory for s in segments) or overlap(s.file for s in segments):
        yield Defect("segment-overlap")
    for earlier, later in pairwise(segments[:-1]):
        file_order = not later.file.size or later.file.offset >= earlier.file.offset
        if not file_order or later.memory.offset < earlier.memory.offset:
            yield Defect("segment-order", later.name)


def _segment_defects(segment: Segment) -> Iterator[Defect]:
    protection, kind = _PROTECTIONS.get(segment.name, (segment.protection, ""))
    if segment.protection > 7:
        yield Defect("unknown-permissions", segment.name)
    elif segment.protection != protection:
        yield Defect(kind, segment.name)
    if not segment.memory.size and not segment.protection:
        return  # never mapped, like Go's __DWARF
    if segment.file.size > segment.memory.size:
        yield Defect("filesize-exceeds-vmsize", segment.name)
    if segment.file.size and (segment.file.offset | segment.memory.offset) % PAGE_SIZE:
        yield Defect("segment-alignment", segment.name)
    for section in segment.sections:
        if section.memory.offset < segment.memory.offset:
            yield Defect("section-underflow", section.name)
        elif section.memory.end > segment.memory.end:
            yield Defect("section-overflow", section.name)
        if section.flags & 0xFF in ZERO_FILL_TYPES and section.file_offset:
            yield Defect("zero-fill-offset", section.name)


def _executable_defects(commands: Commands, flags: int) -> Iterator[Defect]:
    if not commands.by_kind[mach_o.LC_LOAD_DYLINKER]:
        yield Defect("refused-executable", "is statically linked")
    elif not flags & mach_o.MH_PIE:
        yield Defect("refused-executable", "is not position-independent")
    elif not any(s.memory.offset == 0 and s.memory.size >= 1 << 32 for s in commands.segments):
        yield Defect("refused-executable", "has less than 4 GiB of page zero")
    starts = len(commands.by_kind[mach_o.LC_MAIN]) + len(commands.by_kind[mach_o.LC_UNIXTHREAD])
    if starts != 1:
        yield Defect("two-mains" if starts else "no-main")
