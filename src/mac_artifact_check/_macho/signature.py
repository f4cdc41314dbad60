"""Compares a code signature with the pages that it covers."""

import hashlib
import struct
from collections.abc import Callable
from typing import NamedTuple

from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import Signature, SignatureState

_EMBEDDED_MAGIC, _DIRECTORY_MAGIC = 0xFADE0CC0, 0xFADE0C02
_DIRECTORY_SLOTS = {0, *range(0x1000, 0x1005)}
_ENTITLEMENTS_SLOT, _CERTIFICATE_SLOT = 5, 0x10000
_RESTRICTING_FLAGS = 0x10000 | 0x2000  # the hardened runtime, and library validation
_MAX_SLOTS = 64
# Hash type: (algorithm, bytes kept), in the kernel's order of preference.
_HASHES = {4: ("sha384", 48), 2: ("sha256", 32), 3: ("sha256", 20), 1: ("sha1", 20)}


class Hashing(NamedTuple):
    """How a signature's pages are hashed."""

    algorithm: str
    digest_size: int
    page_size: int
    code_limit: int

    def digests(self, chunk: bytes, start: int) -> bytes:
        """Hash the covered pages of a chunk that starts on a page boundary."""
        view = memoryview(chunk)[: max(self.code_limit - start, 0)]
        new, page, size = getattr(hashlib, self.algorithm), self.page_size, self.digest_size
        return b"".join(
            [new(view[i : i + page]).digest()[:size] for i in range(0, len(view), page)]
        )


def likely_hashing(offset: int, size: int) -> Hashing:
    """The signature follows its pages, so guess: one too small for 4 KiB pages has 16 KiB ones."""
    return Hashing("sha256", 32, 4096 if size >= offset // 4096 * 32 else 16384, offset)


def verify(
    blob: bytes, offset: int, digests: Callable[[Hashing], bytes], read_up_to: int | None = None
) -> Signature:
    """Judge the signature found at `offset`, given a way to hash the file.

    `read_up_to` is where the memory pages end that loading the file reads.
    """
    try:
        slots = read_slots(blob)
        hashing, recorded, flags = _best_directory(blob, slots)
    except struct.error:
        return Signature(SignatureState.MALFORMED, "the signature is cut short")
    except MalformedError as error:
        return Signature(SignatureState.MALFORMED, str(error))
    wrapper = slots.get(_CERTIFICATE_SLOT)
    certified = wrapper is not None and int.from_bytes(blob[wrapper + 4 : wrapper + 8]) > 8
    restricts = bool(flags & _RESTRICTING_FLAGS) or _ENTITLEMENTS_SLOT in slots
    pages, size = -(-hashing.code_limit // hashing.page_size), hashing.digest_size
    if hashing.code_limit != offset or len(recorded) != pages * size:
        detail = "the signature does not cover the file up to itself"
        return Signature(SignatureState.MALFORMED, detail, certified, restricts)
    actual = digests(hashing)
    if actual == recorded:
        return Signature(SignatureState.VALID, "", certified, restricts)
    starts = range(0, len(recorded), size)
    stale = [i // size for i in starts if actual[i : i + size] != recorded[i : i + size]]
    first = stale[0] * hashing.page_size
    detail = f"it does not match {len(stale)} of the file's {pages} pages, from byte {first:,} on"
    only_tail = stale == [pages - 1] and read_up_to is not None and first >= read_up_to
    return Signature(SignatureState.STALE, detail, certified, restricts, only_tail)


def read_slots(blob: bytes) -> dict[int, int]:
    magic, _, count = struct.unpack_from(">3I", blob)
    if magic != _EMBEDDED_MAGIC or count > _MAX_SLOTS:
        raise MalformedError("the space for the signature holds no signature")
    return dict(struct.unpack_from(">2I", blob, 12 + 8 * index) for index in range(count))


def _best_directory(blob: bytes, slots: dict[int, int]) -> tuple[Hashing, bytes, int]:
    """The hashing, page hashes and flags of the code directory that the kernel prefers."""
    directories = {}
    for start in (slots[slot] for slot in _DIRECTORY_SLOTS & slots.keys()):
        fields = struct.unpack_from(">I8x2I8x2I2BxB", blob, start)
        magic, flags, first, count, limit, size, kind, page_bits = fields
        if magic == _DIRECTORY_MAGIC and kind in _HASHES and 9 <= page_bits <= 18:
            recorded = blob[start + first : start + first + count * size]
            directories[kind] = Hashing(*_HASHES[kind], 1 << page_bits, limit), recorded, flags
    for kind in _HASHES:
        if kind in directories:
            return directories[kind]
    raise MalformedError("the signature has no usable code directory")
