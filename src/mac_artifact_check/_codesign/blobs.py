"""Decodes a code signature: its code directories, and the parts that they vouch for."""

import hashlib
import struct
from collections.abc import Mapping
from enum import IntEnum, IntFlag
from typing import NamedTuple

from mac_artifact_check._codesign.plists import Plist, read_plist
from mac_artifact_check._macho.encoding import MalformedError, read_string

CDHASH_BYTES = 20
_SIGNATURE_MAGIC, _DIRECTORY_MAGIC = 0xFADE0CC0, 0xFADE0C02
_DIRECTORY = struct.Struct(">I4x7I2BxB")
_MAX_SLOTS = 64
_BLOB_HEADER = 8
_FIRST_WITH_TEAM = 0x20200
# Hash type: (algorithm, bytes kept). macOS uses the first of these that a signature has.
_HASHES = {4: ("sha384", 48), 2: ("sha256", 32), 3: ("sha256", 20), 1: ("sha1", 20)}


class Slot(IntEnum):
    DIRECTORY = 0
    INFO_PLIST = 1
    REQUIREMENTS = 2
    RESOURCES = 3
    ENTITLEMENTS = 5
    TRAILER = 6  # of a disk image
    DER_ENTITLEMENTS = 7
    OTHER_DIRECTORY = 0x1000
    CMS = 0x10000
    TICKET = 0x10002


class CodeFlag(IntFlag):
    AD_HOC = 0x2
    LIBRARY_VALIDATION = 0x2000
    HARDENED = 0x10000
    LINKER_SIGNED = 0x20000


_DIRECTORY_SLOTS = (Slot.DIRECTORY, *range(Slot.OTHER_DIRECTORY, Slot.OTHER_DIRECTORY + 5))
_EMBEDDED_SLOTS = (Slot.REQUIREMENTS, Slot.ENTITLEMENTS, Slot.DER_ENTITLEMENTS, 8, 9, 10, 11)
# Code that is no Mach-O file keeps each part in a file or an extended attribute of this name.
PART_NAMES: dict[str, int] = {
    "CodeDirectory": Slot.DIRECTORY,
    "CodeRequirements": Slot.REQUIREMENTS,
    "CodeEntitlements": Slot.ENTITLEMENTS,
    "CodeEntitlementDER": Slot.DER_ENTITLEMENTS,
    "LaunchConstraintSelf": 8,
    "LaunchConstraintParent": 9,
    "LaunchConstraintResponsible": 10,
    "LibraryConstraint": 11,
    "CodeSignature": Slot.CMS,
    **{f"CodeRequirements-{n + 1}": Slot.OTHER_DIRECTORY + n for n in range(5)},
}


class CodeDirectory(NamedTuple):
    """The hashes of a file's pages and special slots, under one algorithm."""

    data: bytes
    flags: int
    identifier: str
    team: str
    algorithm: str
    hash_size: int
    page_size: int  # 0 where all the code is one page
    code_limit: int
    hashes_offset: int
    page_count: int
    slot_count: int

    @property
    def cdhash(self) -> bytes:
        return self.hash(self.data)[:CDHASH_BYTES]

    @property
    def page_hashes(self) -> bytes:
        return self.data[self.hashes_offset :][: self.page_count * self.hash_size]

    def hash(self, data: bytes) -> bytes:
        return hashlib.new(self.algorithm, data).digest()[: self.hash_size]

    def slot_hash(self, slot: int) -> bytes | None:
        """Return the hash recorded for a special slot, or None if the slot is not signed."""
        start = self.hashes_offset - slot * self.hash_size
        recorded = self.data[start : start + self.hash_size] if slot <= self.slot_count else b""
        return recorded if any(recorded) else None


class CodeSignature(NamedTuple):
    directories: tuple[CodeDirectory, ...]  # the first is the one that a certificate signs
    parts: Mapping[int, bytes]  # by slot, each with its header

    @property
    def best(self) -> CodeDirectory:
        """The directory that macOS goes by, which is often not the first."""
        order = list(_HASHES.values())
        return min(self.directories, key=lambda d: order.index((d.algorithm, d.hash_size)))

    @property
    def cms(self) -> bytes:
        return b"" if self.has(CodeFlag.AD_HOC) else self.payload(Slot.CMS)

    @property
    def entitlements(self) -> Plist | None:
        """The entitlements, or None if there are some that cannot be read."""
        if self.best.slot_hash(Slot.ENTITLEMENTS):
            return read_plist(self.payload(Slot.ENTITLEMENTS))
        return None if self.best.slot_hash(Slot.DER_ENTITLEMENTS) else {}

    @property
    def parts_match(self) -> bool:
        """Whether the requirements, entitlements and constraints are those that were signed."""
        best = self.best
        return all(
            best.slot_hash(slot) in (None, best.hash(self.parts.get(slot, b"")))
            for slot in _EMBEDDED_SLOTS
        )

    def has(self, flag: CodeFlag) -> bool:
        return bool(self.best.flags & flag)

    def payload(self, slot: Slot) -> bytes:
        return self.parts.get(slot, b"")[_BLOB_HEADER:]


def read_signature(blob: bytes) -> CodeSignature:
    """Decode the signature of a Mach-O file or a disk image. Raises MalformedError."""
    try:
        magic, _, count = struct.unpack_from(">3I", blob)
        if magic != _SIGNATURE_MAGIC or count > _MAX_SLOTS:
            raise MalformedError("the space for the signature holds no signature")
        parts, room = {}, len(blob)
        for slot, start in struct.iter_unpack(">2I", blob[12 : 12 + 8 * count]):
            (size,) = struct.unpack_from(">I", blob, start + 4)
            if (room := room - size) < 0:
                raise MalformedError("the parts of the signature overlap")
            parts[slot] = blob[start : start + size]
    except struct.error:
        raise MalformedError("the signature is cut short") from None
    return _from_parts(parts)


def read_loose_signature(named_parts: Mapping[str, bytes]) -> CodeSignature:
    """Decode a signature that is kept beside a script or data file. Raises MalformedError."""
    parts = {PART_NAMES[name]: data for name, data in named_parts.items() if name in PART_NAMES}
    parts[Slot.CMS] = bytes(_BLOB_HEADER) + parts.get(Slot.CMS, b"")  # stored without a header
    return _from_parts(parts)


def _from_parts(parts: dict[int, bytes]) -> CodeSignature:
    if Slot.DIRECTORY not in parts:
        raise MalformedError("the signature has no code directory")
    directories = tuple(_directory(parts[slot]) for slot in _DIRECTORY_SLOTS if slot in parts)
    return CodeSignature(directories, parts)


def _directory(data: bytes) -> CodeDirectory:
    if len(data) < _DIRECTORY.size:
        raise MalformedError("a code directory is cut short")
    fields = _DIRECTORY.unpack_from(data)
    magic, version, flags, hashes, name, slots, pages, limit, size, kind, page_bits = fields
    algorithm, kept = _HASHES.get(kind, ("", -1))
    fits = slots * size <= hashes <= len(data) - pages * size
    if magic != _DIRECTORY_MAGIC or size != kept or not fits or page_bits not in (0, *range(9, 19)):
        raise MalformedError("a code directory is malformed")
    team = int.from_bytes(data[48:52]) if version >= _FIRST_WITH_TEAM else 0
    return CodeDirectory(
        data,
        flags,
        identifier=read_string(data, name),
        team=read_string(data, team) if team else "",
        algorithm=algorithm,
        hash_size=size,
        page_size=page_bits and 1 << page_bits,
        code_limit=limit,
        hashes_offset=hashes,
        page_count=pages,
        slot_count=slots,
    )
