"""Reads and verifies the ticket that Apple's notary issues, and that `stapler` attaches.

Apple does not publish the layout, so any version but the known one is not read.
"""

import hashlib
import struct
from typing import NamedTuple

from asn1crypto import core

from mac_artifact_check._codesign.blobs import CDHASH_BYTES
from mac_artifact_check._codesign.certificates import build_chain, decoding, key_signed
from mac_artifact_check._macho.encoding import MalformedError

_HEADER = struct.Struct("<4s3I")
_BODY = struct.Struct("<4s2HI12x")
_ENTRY = struct.Struct(f"<x{CDHASH_BYTES}s")
_TICKET_SIGNING = "1.30"  # the extension of the one certificate that may sign tickets


class Ticket(NamedTuple):
    cdhashes: frozenset[bytes]  # the code that the notary accepted
    from_apple: bool


def read_ticket(data: bytes) -> Ticket:
    """Raises MalformedError for anything but a ticket of the known version."""
    with decoding("the ticket"):
        magic, version, certificates_size, body_size = _HEADER.unpack_from(data)
        start = _HEADER.size + certificates_size
        end = start + body_size
        *layout, count = _BODY.unpack_from(data, start)
        if (magic, version, *layout) != (b"s8ch", 1, b"g8tk", 2, CDHASH_BYTES):
            raise MalformedError("the ticket is of an unknown version")
        entries = data[start + _BODY.size : end][: count * _ENTRY.size]
        sequence = core.Sequence.load(data[_HEADER.size : start])
        certificates = tuple(sequence[index].dump() for index in range(len(sequence)))
        chain = build_chain(certificates[0], certificates)
        signature = core.Sequence.load(data[end:]).dump()  # without the zeros that pad it
        digest = hashlib.sha256(data[:end]).digest()
        from_apple = (
            chain.from_apple
            and chain.certificates[0].has(_TICKET_SIGNING)
            and key_signed(certificates[0], signature, digest, "sha256")
        )
        return Ticket(frozenset(cdhash for (cdhash,) in _ENTRY.iter_unpack(entries)), from_apple)
