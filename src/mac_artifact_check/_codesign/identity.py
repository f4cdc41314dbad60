"""Who signed something. These records need no cryptography, so they are cheap to import."""

from collections.abc import Mapping
from datetime import datetime
from enum import Enum
from typing import NamedTuple

APPLE_EXTENSION = "1.2.840.113635.100.6."


class Certificate(NamedTuple):
    der: bytes
    subject: Mapping[str, str]  # by short name: CN, OU, O, C
    extensions: frozenset[str]
    not_before: datetime
    not_after: datetime

    def has(self, *suffixes: str) -> bool:
        """Say whether it has one of these extensions of Apple's."""
        return any(APPLE_EXTENSION + suffix in self.extensions for suffix in suffixes)


class Chain(NamedTuple):
    certificates: tuple[Certificate, ...] = ()  # from the leaf towards the root
    from_apple: bool = False  # it ends at Apple's own root, and not at one that is named like it
    is_complete: bool = True  # it ends at some root


class SignerKind(Enum):
    """The values are part of the JSON report."""

    UNSIGNED = "unsigned"
    AD_HOC = "ad-hoc"
    OTHER = "other-certificate"
    DEVELOPMENT = "apple-development"
    DISTRIBUTION = "apple-distribution"
    APP_STORE = "app-store"
    APPLE = "apple"
    DEVELOPER_ID = "developer-id"
    DEVELOPER_ID_INSTALLER = "developer-id-installer"
    INVALID = "invalid"  # the signature does not verify
    UNKNOWN = "unknown"  # it has a certificate that cannot be read


# The extensions that mark each kind of certificate from Apple.
_MARKERS = {
    SignerKind.DEVELOPER_ID: ("1.13",),
    SignerKind.DEVELOPER_ID_INSTALLER: ("1.14",),
    SignerKind.APP_STORE: ("1.9", "1.10"),
    SignerKind.DEVELOPMENT: ("1.2", "1.12"),
    SignerKind.DISTRIBUTION: ("1.4", "1.7", "1.8"),
    SignerKind.APPLE: ("22",),
}
_DEVELOPER_ID_AUTHORITY = "2.6"
DEVELOPER_IDS = (SignerKind.DEVELOPER_ID, SignerKind.DEVELOPER_ID_INSTALLER)


class Signer(NamedTuple):
    kind: SignerKind
    chain: Chain = Chain()
    timestamp: datetime | None = None  # from a timestamp server

    @property
    def name(self) -> str:
        return self._leaf_field("CN")

    @property
    def team(self) -> str:
        """The Team ID. Only Apple's certificates prove one."""
        return self._leaf_field("OU") if self.chain.from_apple else ""

    @property
    def was_expired(self) -> bool:
        """Whether the timestamp lies outside the certificate's life. Later expiry is harmless."""
        if not (self.timestamp and self.chain.certificates):
            return False
        leaf = self.chain.certificates[0]
        return not leaf.not_before <= self.timestamp <= leaf.not_after

    def _leaf_field(self, key: str) -> str:
        return self.chain.certificates[0].subject.get(key, "") if self.chain.certificates else ""


def kind_of(chain: Chain) -> SignerKind:
    if not chain.from_apple or len(chain.certificates) < 2:
        return SignerKind.OTHER
    leaf, issuer, *_ = chain.certificates
    kind = next((kind for kind, marks in _MARKERS.items() if leaf.has(*marks)), SignerKind.OTHER)
    if kind in DEVELOPER_IDS and not issuer.has(_DEVELOPER_ID_AUTHORITY):
        return SignerKind.OTHER
    return kind
