"""What a disk image or an installer holds besides its files: a signature, a ticket, scripts."""

from typing import TYPE_CHECKING, NamedTuple

from mac_artifact_check._formats.extent import Extent

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class DiskImage(NamedTuple):
    prefix: str  # of the paths of its files: empty, or `Inner.dmg!/` inside another container
    signature: bytes  # the whole code signature, with the ticket if one is stapled; or empty
    signed: Extent  # the bytes that the signature's pages cover
    trailer: bytes  # as the signature hashes it, with the signature's own length set to zero


class InstallerComponent(NamedTuple):
    identifier: str
    version: str
    location: str  # the folder that its files are installed in
    scripts: tuple[str, ...]  # those that Installer runs: preinstall, postinstall


class Installer(NamedTuple):
    prefix: str
    checksum: bytes  # of the table of contents, which it matches; the signatures cover this
    checksum_algorithm: str  # as hashlib names it
    rsa: bytes  # each of these is empty where the installer has none
    cms: bytes
    certificates: tuple[bytes, ...]  # DER, the signer's first
    ticket: bytes
    distribution: "Element | None"  # None for a bare component
    components: tuple[InstallerComponent, ...]


Envelope = DiskImage | Installer
