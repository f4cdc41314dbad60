"""Builds a certificate's chain, and says whether it ends at one of Apple's roots.

A general path validator will not do: Apple marks its own extensions as critical.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from asn1crypto import pem, x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils

from mac_artifact_check._codesign.identity import Certificate, Chain
from mac_artifact_check._macho.encoding import MalformedError

_MAX_CERTIFICATES = 16
_FIELDS = {
    "CN": "common_name",
    "OU": "organizational_unit_name",
    "O": "organization_name",
    "C": "country_name",
}
_HASHES: dict[str, hashes.HashAlgorithm] = {
    "sha1": hashes.SHA1(),
    "sha256": hashes.SHA256(),
    "sha384": hashes.SHA384(),
    "sha512": hashes.SHA512(),
}


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn any failure to decode into MalformedError. asn1crypto has no exception of its own."""
    try:
        yield
    except Exception as error:
        raise MalformedError(f"{what} cannot be read") from error


@cache
def apples_certificates() -> tuple[bytes, ...]:
    text = Path(__file__).with_name("apple.pem").read_bytes()
    return tuple(der for _, _, der in pem.unarmor(text, multiple=True))


def key_signed(certificate: bytes, signature: bytes, digest: bytes, algorithm: str) -> bool:
    """Say whether the certificate's key made this signature over this digest."""
    key = serialization.load_der_public_key(x509.Certificate.load(certificate).public_key.dump())
    prehashed = utils.Prehashed(_HASHES[algorithm])
    try:
        if isinstance(key, rsa.RSAPublicKey):
            key.verify(signature, digest, padding.PKCS1v15(), prehashed)
        elif isinstance(key, ec.EllipticCurvePublicKey):
            key.verify(signature, digest, ec.ECDSA(prehashed))
        else:
            raise MalformedError("the certificate has a kind of key that Apple does not use")
    except InvalidSignature:
        return False
    return True


@lru_cache(maxsize=64)  # an app's hundreds of files share one chain
def build_chain(leaf: bytes, offered: tuple[bytes, ...]) -> Chain:
    """Follow the leaf's issuers as far as their signatures hold."""
    apples = apples_certificates()
    unused = [x509.Certificate.load(der) for der in (*apples, *offered[:_MAX_CERTIFICATES])]
    path = [x509.Certificate.load(leaf)]
    while not (at_root := path[-1].subject == path[-1].issuer):
        if (issuer := _issuer(path[-1], unused)) is None:
            break
        unused = [each for each in unused if each is not issuer]
        path.append(issuer)
    return Chain(tuple(map(_describe, path)), path[-1].dump() in apples, at_root)


def _issuer(certificate: Any, candidates: Sequence[Any]) -> Any:
    algorithm = certificate.hash_algo
    digest = hashlib.new(algorithm, certificate["tbs_certificate"].dump()).digest()
    for candidate in candidates:
        named = candidate.ca and candidate.subject == certificate.issuer
        if named and key_signed(candidate.dump(), certificate.signature, digest, algorithm):
            return candidate
    return None


def _describe(certificate: Any) -> Certificate:
    subject = certificate.subject.native
    extensions = certificate["tbs_certificate"]["extensions"]
    return Certificate(
        der=certificate.dump(),
        subject={short: str(subject[key]) for short, key in _FIELDS.items() if key in subject},
        extensions=frozenset(each["extn_id"].dotted for each in extensions or ()),
        not_before=certificate.not_valid_before,
        not_after=certificate.not_valid_after,
    )
