"""Signs a slice ad hoc, as `codesign --sign - --preserve-metadata=identifier,entitlements` does."""

import struct
from functools import partial
from hashlib import sha256
from typing import NamedTuple, cast

from macholib import mach_o

from mac_artifact_check._codesign.blobs import CodeFlag, Slot, read_signature
from mac_artifact_check._macho import signature
from mac_artifact_check._macho.commands import Span
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import FileType, Signature, SignatureState
from mac_artifact_check._remedy.macho.draft import SliceDraft, round_up
from mac_artifact_check._remedy.macho.room import make_room
from mac_artifact_check._remedy.refusal import RefusedError

_PAGE_BITS, _HASH_SIZE, _SHA256 = 12, 32, 2
_DIRECTORY = struct.Struct(">9I4B24x3Q")
_VERSION, _MAIN_PROGRAM = 0x20400, 0x1
_ENTITLEMENT_SLOTS = (Slot.ENTITLEMENTS, Slot.DER_ENTITLEMENTS)
# The old requirements may name a certificate, so they are replaced by an empty set.
_NO_REQUIREMENTS: dict[int, bytes] = {Slot.REQUIREMENTS: struct.pack(">3I", 0xFADE0C01, 12, 0)}
_NO_CERTIFICATE: dict[int, bytes] = {Slot.CMS: struct.pack(">2I", 0xFADE0B01, 8)}


class OldSignature(NamedTuple):
    """How a slice was signed before any edit, and what of that its new signature keeps."""

    verdict: Signature
    identifier: str
    entitlements: dict[int, bytes]  # by slot
    permissions: int = 0  # flags that mirror the entitlements, such as "may be debugged"


def read_old_signature(draft: SliceDraft, file_name: str) -> OldSignature:
    span = draft.original.span(mach_o.LC_CODE_SIGNATURE)
    if not span.size:
        return OldSignature(Signature(SignatureState.ABSENT), file_name, {})
    blob = bytes(draft.data[span.offset : span.end])
    verdict = signature.verify(blob, span.offset, partial(_page_hashes, draft))
    try:
        old = read_signature(blob)
    except MalformedError:
        return OldSignature(verdict, file_name, {})
    kept = (slot for slot in _ENTITLEMENT_SLOTS if slot in old.parts and old.best.slot_hash(slot))
    fields = _DIRECTORY.unpack_from(old.best.data.ljust(_DIRECTORY.size, b"\0"))
    return OldSignature(
        verdict,
        old.best.identifier or file_name,
        entitlements={slot: old.parts[slot] for slot in kept},
        permissions=fields[-1] if fields[2] >= _VERSION else 0,
    )


def sign(draft: SliceDraft, old: OldSignature) -> list[str]:
    """Finish the header, which the first page's hash covers, and end the slice with a signature.

    Returns what had to be done to make the header fit.
    """
    _cut_old_signature(draft)
    start = len(draft.data)
    pages = round_up(start, 1 << _PAGE_BITS) >> _PAGE_BITS
    size = round_up(len(_signature(draft, old, bytes(pages * _HASH_SIZE))), 16)
    command = struct.pack("<4I", mach_o.LC_CODE_SIGNATURE, 16, start, size)
    if (index := draft.index_of(mach_o.LC_CODE_SIGNATURE)) is None:
        draft.commands.append(command)
    else:
        draft.commands[index] = command
    draft.end_linkedit_at(start + size)
    steps = make_room(draft)
    draft.write_commands()
    hashing = signature.Hashing("sha256", _HASH_SIZE, 1 << _PAGE_BITS, start)
    draft.data += _signature(draft, old, _page_hashes(draft, hashing)).ljust(size, b"\0")
    return steps


def _cut_old_signature(draft: SliceDraft) -> None:
    """Leave only what the new signature covers, padded to the boundary on which that starts."""
    commands, linkedit = draft.parsed(), draft.linkedit()[1].file
    old = commands.span(mach_o.LC_CODE_SIGNATURE)
    end = old.offset if old.size else linkedit.end
    strings = Span(*commands.fields(mach_o.LC_SYMTAB, 4)[2:])
    tables = [span.end for span in (strings, *commands.tables().values()) if span.size]
    if not max([linkedit.offset, *tables]) <= end <= len(draft.data):
        raise RefusedError("its signature is not at its end, where a new one has to go")
    # A tool that shortens a file in place leaves a piece of the older signature behind.
    extra = len(draft.data[old.end if old.size else end :].rstrip(b"\0"))
    if extra > old.size:
        raise RefusedError(f"{extra:,} bytes were appended to it, which signing would cut off")
    draft.data[end:] = bytes(-end % 16)


def _signature(draft: SliceDraft, old: OldSignature, page_hashes: bytes) -> bytes:
    sealed = _NO_REQUIREMENTS | old.entitlements
    directory = _directory(draft, old, _info_plist(draft) | sealed, page_hashes)
    blobs = {Slot.DIRECTORY: directory, **sealed, **_NO_CERTIFICATE}
    index, offset = b"", 12 + 8 * len(blobs)
    for slot, blob in blobs.items():
        index += struct.pack(">2I", slot, offset)
        offset += len(blob)
    return b"".join([struct.pack(">3I", 0xFADE0CC0, offset, len(blobs)), index, *blobs.values()])


def _info_plist(draft: SliceDraft) -> dict[int, bytes]:
    """The Info.plist that a program outside any bundle may carry in a section, by its slot."""
    for segment in draft.original.segments:
        for section in segment.sections:
            if (segment.name, section.name) == ("__TEXT", "__info_plist"):
                span = Span(section.file_offset, section.memory.size)
                return {Slot.INFO_PLIST: bytes(draft.data[span.offset : span.end])}
    return {}


def _page_hashes(draft: SliceDraft, hashing: signature.Hashing) -> bytes:
    return hashing.digests(cast("bytes", draft.data), 0)


def _directory(
    draft: SliceDraft, old: OldSignature, sealed: dict[int, bytes], page_hashes: bytes
) -> bytes:
    """The code directory: its fields, the identifier, the hashes of `sealed`, and the pages'."""
    body = old.identifier.encode() + b"\0"
    for slot in range(max(sealed), 0, -1):
        body += sha256(sealed[slot]).digest() if slot in sealed else bytes(_HASH_SIZE)
    hashes_at = _DIRECTORY.size + len(body)
    text = next((each.file for each in draft.original.segments if each.name == "__TEXT"), Span())
    is_program = draft.file_type == FileType.EXECUTABLE
    fields = _DIRECTORY.pack(
        *(0xFADE0C02, hashes_at + len(page_hashes), _VERSION, CodeFlag.AD_HOC),
        *(hashes_at, _DIRECTORY.size),
        *(max(sealed), len(page_hashes) // _HASH_SIZE, len(draft.data)),
        *(_HASH_SIZE, _SHA256, 0, _PAGE_BITS),
        *(*text, old.permissions | _MAIN_PROGRAM if is_program else 0),
    )
    return fields + body + page_hashes
