"""Corrects two slips of older linkers and strip tools, which macOS 27 no longer accepts."""

from macholib import mach_o

from mac_artifact_check._macho.commands import Span
from mac_artifact_check._macho.structure import ZERO_FILL_TYPES
from mac_artifact_check._remedy.macho.draft import SliceDraft, round_up, with_fields
from mac_artifact_check._remedy.refusal import RefusedError

_SEGMENT_SIZE, _SECTION_SIZE, _FILE_OFFSET_FIELD = 72, 80, 48


def clear_zero_fill_offsets(draft: SliceDraft) -> None:
    """A section that starts as zeros has no bytes in the file, so its offset there must be 0."""
    for index, segment in draft.segments().items():
        for number, section in enumerate(segment.sections):
            if section.flags & 0xFF in ZERO_FILL_TYPES:
                field = _SEGMENT_SIZE + _SECTION_SIZE * number + _FILE_OFFSET_FIELD
                draft.commands[index] = with_fields(draft.commands[index], field, "<I", 0)


def align_string_pool(draft: SliceDraft) -> None:
    """Move the symbols' names to an 8-byte boundary. Only the signature may come after them."""
    commands, index = draft.parsed(), draft.index_of(mach_o.LC_SYMTAB)
    pool = Span(*commands.fields(mach_o.LC_SYMTAB, 4)[2:])
    if index is None or not draft.is_arm64 or not pool.size or not (padding := -pool.offset % 8):
        return
    signature, end = commands.span(mach_o.LC_CODE_SIGNATURE), draft.linkedit()[1].file.end
    last = signature.offset or end
    if not pool.end <= last <= round_up(pool.end, 16) or any(draft.data[pool.end : last]):
        raise RefusedError("other tables follow its misaligned string pool; link it again")
    draft.data[pool.offset : pool.offset] = bytes(padding)
    draft.commands[index] = with_fields(draft.commands[index], 16, "<I", pool.offset + padding)
    draft.end_linkedit_at(end + padding)
    if (index := draft.index_of(mach_o.LC_CODE_SIGNATURE)) is not None:
        draft.commands[index] = with_fields(draft.commands[index], 8, "<I", last + padding)
