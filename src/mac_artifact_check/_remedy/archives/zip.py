"""Rewrites a zip archive. Members that do not change are copied without being unpacked."""

import shutil
import stat
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from mac_artifact_check._formats.members import clean_name
from mac_artifact_check._formats.zip_directory import Unzipper
from mac_artifact_check._formats.zip_stream import ZipMember
from mac_artifact_check._remedy.archives.original import (
    NewMember,
    Replacements,
    copy_bytes,
    executable_mode,
)

_UTF8_FLAG, _UNIX = 0x800, 3
_ZIP64_FIELD, _UNICODE_NAME_FIELD = 0x0001, 0x7075


class _Respelled(ZipInfo):
    """A copy of an entry that keeps its name's bytes, which zipfile would encode anew."""

    def __init__(self, entry: ZipInfo) -> None:
        for field in ZipInfo.__slots__:
            if hasattr(entry, field):
                setattr(self, field, getattr(entry, field))
        self.extra = b"".join(_extra_fields(entry.extra, without=_ZIP64_FIELD))
        self._utf8 = entry.flag_bits & _UTF8_FLAG
        self._spelling = entry.orig_filename.encode("utf-8" if self._utf8 else "cp437")

    def rename(self, name: str) -> None:
        self.filename, self._spelling, self._utf8 = name, name.encode(), _UTF8_FLAG
        self.extra = b"".join(_extra_fields(self.extra, without=_UNICODE_NAME_FIELD))

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:  # noqa: N802
        return self._spelling, self.flag_bits | self._utf8


class OriginalZip:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._zip = file, ZipFile(file)
        self._starts = sorted(entry.header_offset for entry in self._zip.infolist())
        self._ends = dict(pairwise([*self._starts, self._zip.start_dir]))
        self._unzipper = Unzipper.of(name)
        self._entries = {self._name(entry): entry for entry in self._zip.infolist()}

    def names(self) -> list[str]:
        return [name for name, entry in self._entries.items() if not entry.is_dir()]

    def open(self, name: str) -> IO[bytes]:
        entry = self._entries[name]
        place = entry.header_offset, self._ends[entry.header_offset]
        packing = entry.compress_type, entry.compress_size, entry.file_size, entry.CRC
        return ZipMember(Path(self._file.name), name, *place, *packing).open()

    def write(self, target: Path, replacements: Replacements) -> None:
        with target.open("wb") as file:
            copy_bytes(self._file, file, 0, self._starts[0])  # a jar may start with a script
            with ZipFile(file, "w") as archive:
                archive.comment = self._zip.comment
                for entry in self._zip.infolist():
                    if (name := self._name(entry)) not in replacements:
                        self._copy(entry, archive, file)
                    elif entry is self._entries[name]:  # a name may be listed twice
                        for member in replacements[name]:
                            _add(archive, member, like=entry, renamed=member.name != name)

    def _copy(self, entry: ZipInfo, archive: ZipFile, file: IO[bytes]) -> None:
        """zipfile cannot add a member that is packed already, so this does its bookkeeping."""
        copy = _Respelled(entry)
        copy.header_offset = file.tell()
        copy_bytes(self._file, file, entry.header_offset, self._ends[entry.header_offset])
        archive.filelist.append(copy)
        archive.start_dir = file.tell()

    def _name(self, entry: ZipInfo) -> str:
        spelled = self._unzipper.name_of(entry)
        return clean_name(spelled) or spelled


def _add(archive: ZipFile, member: NewMember, like: ZipInfo, *, renamed: bool) -> None:
    entry, attributes = _Respelled(like), like.external_attr
    entry.file_size = member.content.stat().st_size
    if renamed:
        entry.rename(member.name)
    if member.executable:
        # pip sets the exec bit only on what is marked as a regular file.
        mode = stat.S_IFREG | executable_mode(attributes >> 16)
        entry.create_system, attributes = _UNIX, mode << 16
    with member.content.open("rb") as content, archive.open(entry, "w") as packed:
        shutil.copyfileobj(content, packed, 1 << 20)
    entry.external_attr = attributes  # zipfile makes up a mode where there was none


def _extra_fields(extra: bytes, without: int) -> Iterator[bytes]:
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<2H", extra)
        if kind != without:
            yield extra[: 4 + size]
        extra = extra[4 + size :]
