"""What every kind of archive does with a member: vet its name, and learn what it holds."""

import posixpath

from mac_artifact_check._errors import LimitError, UnreadableError
from mac_artifact_check._formats.package import Content
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import MachO
from mac_artifact_check._macho.reader import OpenStream, read_macho
from mac_artifact_check._macho.slices import is_macho

HEAD_BYTES = 32
MAX_PATH = 1024  # PATH_MAX on macOS
_MAGICS = {b"\x7fELF": Content.ELF, b"PK\x03\x04": Content.ZIP}
_DOS_HEADERS = (b"MZ\x90\x00", b"MZx\x00", b"MZP\x00", b"MZ\x00\x00")


def sniff(head: bytes) -> Content:
    if is_macho(head):
        return Content.MACHO
    if head.startswith(_DOS_HEADERS):
        return Content.PE
    if head.startswith(b"version https://git-lfs"):
        return Content.LFS_POINTER
    return _MAGICS.get(head[:4], Content.OTHER)


def clean_name(member: str) -> str:
    """A member's path in normal form, or nothing for the litter that the Finder adds."""
    if len(member) > MAX_PATH:
        raise UnreadableError(f"the name of member {member[:60]}... is too long for macOS")
    name = posixpath.normpath(member)
    if name.startswith(("/", "../")) or name == "..":
        raise UnreadableError(f"member {member} has a path that leads out of the archive")
    litter = name == "." or name.startswith(("__MACOSX/", "._")) or "/._" in name
    return "" if litter else name


def read_binary(name: str, open_stream: OpenStream, size: int, limits: Limits) -> MachO:
    try:
        return read_macho(open_stream, size, limits)
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None
