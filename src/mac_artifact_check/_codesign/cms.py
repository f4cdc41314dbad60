"""Verifies the CMS message in which a certificate signs a code directory or an installer."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from asn1crypto import cms, core, tsp

from mac_artifact_check._codesign.certificates import build_chain, decoding, key_signed
from mac_artifact_check._codesign.identity import Signer, SignerKind, kind_of
from mac_artifact_check._codesign.plists import read_plist
from mac_artifact_check._macho.encoding import MalformedError

_CDHASHES = "1.2.840.113635.100.9.1"  # a property list of every code directory's hash
_TIMESTAMP = "1.2.840.113549.1.9.16.2.14"
_MESSAGE_DIGEST = "1.2.840.113549.1.9.4"
_SET_TAG = b"\x31"


def verify_cms(message: bytes, content: bytes, cdhashes: Sequence[bytes] = ()) -> Signer:
    """Return who signed `content`. Raises MalformedError if the message cannot be read.

    Only the first code directory is the content, so the message lists the hashes of all.
    """
    with decoding("the certificate's signature"):
        signed = cms.ContentInfo.load(message)["content"]
        info = signed["signer_infos"][0]
        offered = [each.chosen for each in signed["certificates"]]
        leaf = next(each for each in offered if _is_named(each, info["sid"])).dump()
        chain = build_chain(leaf, tuple(each.dump() for each in offered))
        algorithm = info["digest_algorithm"]["algorithm"].native
        digest, holds = hashlib.new(algorithm, content).digest(), True
        if attributes := info["signed_attrs"]:
            # What is signed is the attributes as a set, without the tag that they have in place.
            as_set = _SET_TAG + attributes.dump()[1:]
            holds = _attribute(attributes, _MESSAGE_DIGEST).native == digest
            holds = holds and _lists(attributes, cdhashes)
            digest = hashlib.new(algorithm, as_set).digest()
        holds = holds and key_signed(leaf, info["signature"].native, digest, algorithm)
        return Signer(kind_of(chain) if holds else SignerKind.INVALID, chain, _timestamp(info))


def verify_rsa(
    signature: bytes, digest: bytes, algorithm: str, certificates: Sequence[bytes]
) -> Signer:
    """Return who made an installer's older, bare signature. Raises MalformedError."""
    with decoding("the certificate's signature"):
        chain = build_chain(certificates[0], tuple(certificates))
        holds = key_signed(certificates[0], signature, digest, algorithm)
        return Signer(kind_of(chain) if holds else SignerKind.INVALID, chain)


def content_of(message: bytes) -> bytes:
    """Return what a message carries, as a provisioning profile does. Raises MalformedError."""
    with decoding("the message"):
        return bytes(cms.ContentInfo.load(message)["content"]["encap_content_info"]["content"])


def _is_named(certificate: Any, signer_id: Any) -> bool:
    name = signer_id.chosen
    if signer_id.name == "subject_key_identifier":
        return bool(certificate.key_identifier == name.native)
    same_serial = certificate.serial_number == name["serial_number"].native
    return bool(same_serial and certificate.issuer == name["issuer"])


def _attribute(attributes: Any, oid: str) -> Any:
    return next(
        (each["values"][0] for each in attributes or () if each["type"].dotted == oid), None
    )


def _lists(attributes: Any, cdhashes: Sequence[bytes]) -> bool:
    """Say whether the message lists these hashes, if it has a list at all."""
    if not cdhashes or (value := _attribute(attributes, _CDHASHES)) is None:
        return True
    if (plist := read_plist(core.load(value.dump()).native)) is None:
        raise MalformedError("its list of hashes cannot be read")  # which proves no damage
    return all(cdhash in plist["cdhashes"] for cdhash in cdhashes)


def _timestamp(info: Any) -> datetime | None:
    if (token := _attribute(info["unsigned_attrs"], _TIMESTAMP)) is None:
        return None
    content = bytes(token["content"]["encap_content_info"]["content"])
    time: datetime = tsp.TSTInfo.load(content)["gen_time"].native
    return time if isinstance(time, datetime) and time.tzinfo else None
