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

_SIZES_FOLLOW_FLAG, _UTF8_FLAG, _UNIX = 0x8, 0x800, 3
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
        return self._packed(self._entries[name]).open()

    def write(self, target: Path, replacements: Replacements) -> None:
        with target.open("wb") as file:
            copy_bytes(self._file, file, 0, self._starts[0])  # a jar may start with a script
            with ZipFile(file, "w") as archive:
                archive.comment = self._zip.comment
                for entry in self._zip.infolist():
                    if (name := self._name(entry)) not in replacements:
                        start = entry.header_offset
                        self._append(archive, _Respelled(entry), b"", start, self._ends[start])
                    elif entry is self._entries[name]:  # a name may be listed twice
                        for member in replacements[name]:
                            self._add(archive, member, like=entry)

    def _add(self, archive: ZipFile, member: NewMember, like: ZipInfo) -> None:
        entry = _Respelled(like)
        if member.name != self._name(like):
            entry.rename(member.name)
        if member.content:
            entry.file_size = member.content.stat().st_size
            with member.content.open("rb") as content, archive.open(entry, "w") as packed:
                shutil.copyfileobj(content, packed, 1 << 20)
        else:
            entry.flag_bits &= ~_SIZES_FOLLOW_FLAG
            self._packed(like).seek_data(self._file)
            start = self._file.tell()
            self._append(archive, entry, entry.FileHeader(), start, start + like.compress_size)
        # Only the directory holds the mode. zipfile has made one up if there was none.
        entry.external_attr = like.external_attr
        if member.executable:
            # pip sets the exec bit only on what is marked as a regular file.
            mode = stat.S_IFREG | executable_mode(like.external_attr >> 16)
            entry.create_system, entry.external_attr = _UNIX, mode << 16

    def _append(self, archive: ZipFile, entry: ZipInfo, head: bytes, start: int, end: int) -> None:
        """zipfile cannot add a member that is packed already, so this does its bookkeeping."""
        assert archive.fp
        entry.header_offset = archive.fp.tell()
        archive.fp.write(head)
        copy_bytes(self._file, archive.fp, start, end)
        archive.filelist.append(entry)
        archive.start_dir = archive.fp.tell()

    def _packed(self, entry: ZipInfo) -> ZipMember:
        place = entry.header_offset, self._ends[entry.header_offset]
        packing = entry.compress_type, entry.compress_size, entry.file_size, entry.CRC
        return ZipMember(Path(self._file.name), entry.filename, *place, *packing)

    def _name(self, entry: ZipInfo) -> str:
        spelled = self._unzipper.name_of(entry)
        return clean_name(spelled) or spelled


def _extra_fields(extra: bytes, without: int) -> Iterator[bytes]:
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<2H", extra)
        if kind != without:
            yield extra[: 4 + size]
        extra = extra[4 + size :]
