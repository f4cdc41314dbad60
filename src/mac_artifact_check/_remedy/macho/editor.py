"""Edits a whole Mach-O file, thin or universal, and signs the slices that need it."""

import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from mac_artifact_check._macho import slices
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import SignatureState
from mac_artifact_check._macho.structure import PAGE_SIZE
from mac_artifact_check._remedy.macho.draft import SliceDraft, round_up
from mac_artifact_check._remedy.macho.room import make_room
from mac_artifact_check._remedy.macho.signing import read_old_signature, sign
from mac_artifact_check._remedy.refusal import CERTIFICATE, RefusedError

SliceEdit = Callable[[SliceDraft], None]

# An entry in a universal file's table of slices: CPU, offset, size, and alignment in bits.
_TABLE_ENTRIES = {b"\xca\xfe\xba\xbe": ">8s3I", b"\xca\xfe\xba\xbf": ">8s2QI4x"}
_MAX_ALIGNMENT_BITS = 16


def edit_binary(
    source: Path, target: Path, name: str, edits: Sequence[SliceEdit], *, drop_signature: bool
) -> list[str]:
    """Write the edited file to `target`, and return sentences on what was done besides the edits.

    Arm64 code always comes out with a valid signature, so with no edits this only signs. A file
    that never had a signature gets `name` as its identifier.
    """
    remarks: list[str] = []
    try:
        with source.open("rb") as old, target.open("wb") as new:
            head = old.read(slices.TABLE_BYTES)
            table = slices.read_slices(head, source.stat().st_size)
            entry, entries = _TABLE_ENTRIES.get(head[:4], ""), b""
            step = struct.calcsize(entry)
            new.seek(8 + step * len(table) if entry else 0)
            for number, each in enumerate(table):
                data = _read_slice(old, each, source.stat().st_size)
                if data.startswith(slices.MAGIC_64) and slices.file_type(bytes(data[:16])):
                    draft = SliceDraft(data, each.is_arm64)
                    remarks += _edit_slice(draft, name, edits, drop_signature)
                if entry:
                    cpu, _, _, bits = struct.unpack_from(entry, head, 8 + step * number)
                    bits = _alignment_bits(each, bits)
                    start = new.seek(round_up(new.tell(), 1 << bits))
                    entries += struct.pack(entry, cpu, start, len(data), bits)
                new.write(data)
            if entry:
                new.seek(0)
                new.write(head[:8] + entries)
    except MalformedError as error:
        raise RefusedError(str(error)) from None
    except struct.error:
        raise RefusedError("one of its headers or tables is damaged") from None
    return list(dict.fromkeys(remarks))


def _read_slice(file: IO[bytes], each: slices.Slice, file_size: int) -> bytearray:
    if each.span.end > file_size:
        raise MalformedError(f"its {each.architecture} slice is cut short")
    data = bytearray(each.span.size)
    file.seek(each.span.offset)
    file.readinto(data)  # type: ignore[attr-defined]
    return data


def _alignment_bits(each: slices.Slice, recorded: int) -> int:
    least = PAGE_SIZE.bit_length() - 1 if each.is_arm64 else 12
    return min(max(recorded, least), _MAX_ALIGNMENT_BITS)


def _edit_slice(
    draft: SliceDraft, name: str, edits: Sequence[SliceEdit], drop_signature: bool
) -> list[str]:
    old = read_old_signature(draft, name)
    state = old.verdict.state
    for edit in edits:
        edit(draft)
    if not draft.changed and (state is SignatureState.VALID or not draft.is_arm64):
        return []
    if state is SignatureState.ABSENT and not draft.is_arm64:  # Intel code runs unsigned
        remarks = make_room(draft)
        draft.write_commands()
        return remarks
    if old.verdict.has_certificate and not drop_signature:
        raise RefusedError(CERTIFICATE)
    remarks = [*sign(draft, old), "Signed ad hoc, which needs no Apple account."]
    if old.verdict.has_certificate:
        remarks.append("It lost the signature made with a certificate, and any notarization.")
    if state is SignatureState.STALE:
        remarks.append(
            f"Its old signature was out of date: {old.verdict.detail}. "
            "The new one covers the file as it is now, whatever changed it."
        )
    return remarks
