"""Reads a zip archive's directory as the program that will unpack it does."""

import struct
import zipfile
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.attributes import sidecar_owner
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.members import HEAD_BYTES, clean_name, is_jar, sniff
from mac_artifact_check._formats.package import Content
from mac_artifact_check._formats.zip_stream import METHODS, DamagedZipError, ZipMember

_UTF8_FLAG = 0x800


class Unzipper(Enum):
    """The program that opens a zip on the user's Mac. Each one forgives different things."""

    PIP = auto()
    JVM = auto()
    MACOS = auto()

    @classmethod
    def of(cls, archive_name: str) -> "Unzipper":
        if archive_name.lower().endswith(".whl"):
            return cls.PIP
        return cls.JVM if is_jar(archive_name) else cls.MACOS

    def name_of(self, entry: zipfile.ZipInfo) -> str:
        """Info-ZIP writes UTF-8 without saying so. Only Python takes that for code page 437."""
        decoded = entry.flag_bits & _UTF8_FLAG or entry.filename != entry.orig_filename
        if self is Unzipper.PIP or decoded or entry.filename.isascii():
            return entry.filename
        return entry.filename.encode("cp437").decode(errors="backslashreplace")


class ZipDirectory(NamedTuple):
    members: dict[str, ZipMember]
    modes: dict[str, int | None]
    sidecars: dict[str, ZipMember]  # by the path of the file whose extended attributes they hold
    folders: set[str]


def read_directory(path: Path, unzipper: Unzipper, context: Context) -> ZipDirectory:
    try:
        context.limits.enforce("members", _declared_members(path), "the archive")
        with zipfile.ZipFile(path) as archive:
            entries, directory_offset = archive.infolist(), archive.start_dir
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, struct.error) as error:
        cause = "" if "not a zip file" in str(error) else f" ({error})"
        raise DamagedZipError(f"it is truncated or not a zip archive{cause}") from None
    unpacked = sum(entry.file_size for entry in entries)
    context.enforce_size(path.stat().st_size, unpacked, len(entries))
    starts = sorted({entry.header_offset for entry in entries})
    if len(starts) < len(entries):
        raise UnreadableError("its members overlap one another")
    ends = dict(pairwise([*starts, directory_offset]))
    members: dict[str, ZipMember] = {}
    modes, sidecars, folders = {}, {}, set()
    for entry in entries:
        spelled = unzipper.name_of(entry)
        name, owner = clean_name(spelled), sidecar_owner(spelled)
        if name and entry.is_dir():
            folders.add(name)
        if not (name or owner) or entry.filename.endswith("/"):
            continue
        if entry.flag_bits & 1 or entry.compress_type not in METHODS:
            raise UnreadableError(f"member {name} is encrypted, or packed by a rare method")
        member = ZipMember(
            path,
            name or spelled,
            entry.header_offset,
            min(ends[entry.header_offset], directory_offset),
            entry.compress_type,
            entry.compress_size,
            entry.file_size,
            entry.CRC,
        )
        if owner:
            sidecars[owner] = member
            continue
        if name in members and _conflict(members[name], member, unzipper):
            raise UnreadableError(f"it holds two different members named {name}")
        members[name] = member
        modes[name] = entry.external_attr >> 16 or None
    return ZipDirectory(members, modes, sidecars, folders)


def _conflict(first: ZipMember, second: ZipMember, unzipper: Unzipper) -> bool:
    """Whether two members of one name differ in a way that matters.

    A fat jar holds the licences, settings and module descriptor of each jar that went into it.
    """
    if (first.size, first.crc) == (second.size, second.crc):
        return False
    is_class = first.name.endswith(".class") and not first.name.endswith("module-info.class")
    if unzipper is not Unzipper.JVM or is_class:
        return True
    with first.archive.open("rb") as archive:
        heads = [each.head(archive, HEAD_BYTES) for each in (first, second)]
    return any(sniff(head) in (Content.MACHO, Content.ELF, Content.PE) for head in heads)


def _declared_members(path: Path) -> int:
    """The count in the end record: listing millions of members only to refuse them is slow."""
    with path.open("rb") as archive:
        record = zipfile._EndRecData(archive)  # type: ignore[attr-defined]
    return int(record[4]) if record else 0
