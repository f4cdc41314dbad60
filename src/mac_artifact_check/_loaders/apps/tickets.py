"""Verifies the signatures of disk images and installers, and matches stapled tickets."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from mac_artifact_check._codesign.blobs import CDHASH_BYTES, Slot, read_signature
from mac_artifact_check._codesign.code import pages_match
from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._codesign.signer import signer_of
from mac_artifact_check._extras import need_extra
from mac_artifact_check._formats.envelopes import DiskImage, Envelope, Installer
from mac_artifact_check._macho.encoding import MalformedError


class Staple(Enum):
    """What a ticket says of some code, from the most telling to the least."""

    MATCHES = auto()
    STALE = auto()  # it is for other code, or is not from Apple
    UNREADABLE = auto()
    NONE = auto()


class SignedEnvelope(NamedTuple):
    signer: Signer
    cdhash: bytes = b""
    ticket: bytes = b""


def staple_of(cdhash: bytes, own: bytes, around: Iterable[bytes] = ()) -> Staple:
    """Match code with its own ticket. That of a disk image or installer around it serves too."""
    if any(_match(cdhash, ticket) is Staple.MATCHES for ticket in around):
        return Staple.MATCHES
    return _match(cdhash, own)


def verify_envelope(envelope: Envelope) -> SignedEnvelope:
    if isinstance(envelope, DiskImage):
        return _verify_image(envelope)
    return SignedEnvelope(
        _installer_signer(envelope), envelope.checksum[:CDHASH_BYTES], envelope.ticket
    )


def _match(cdhash: bytes, data: bytes) -> Staple:
    if not data:
        return Staple.NONE
    need_extra("signing")
    from mac_artifact_check._codesign.ticket import read_ticket

    try:
        ticket = read_ticket(data)
    except MalformedError:
        return Staple.UNREADABLE
    return Staple.MATCHES if ticket.from_apple and cdhash in ticket.cdhashes else Staple.STALE


def _verify_image(image: DiskImage) -> SignedEnvelope:
    if not image.signature:
        return SignedEnvelope(Signer(SignerKind.UNSIGNED))
    try:
        signature = read_signature(image.signature)
    except MalformedError:
        return SignedEnvelope(Signer(SignerKind.INVALID))
    best, signer = signature.best, signer_of(signature)
    with image.signed.open() as stream:
        intact = pages_match(stream, image.signed.size, signature.directories)
    if not (intact and best.slot_hash(Slot.TRAILER) in (None, best.hash(image.trailer))):
        signer = signer._replace(kind=SignerKind.INVALID)
    return SignedEnvelope(signer, best.cdhash, signature.payload(Slot.TICKET))


def _installer_signer(installer: Installer) -> Signer:
    if not (installer.cms or installer.rsa):
        return Signer(SignerKind.UNSIGNED)
    need_extra("signing")
    from mac_artifact_check._codesign.cms import verify_cms, verify_rsa

    try:
        if installer.cms:
            return verify_cms(installer.cms, installer.checksum)
        return verify_rsa(
            installer.rsa, installer.checksum, installer.checksum_algorithm, installer.certificates
        )
    except MalformedError:
        return Signer(SignerKind.UNKNOWN)
