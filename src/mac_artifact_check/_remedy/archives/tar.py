"""Rewrites a tar archive that has been decompressed. Other members' blocks are copied."""

import copy
import shutil
import tarfile
from pathlib import Path
from typing import IO

from mac_artifact_check._formats.members import clean_name
from mac_artifact_check._remedy.archives.original import (
    NewMember,
    Replacements,
    copy_bytes,
    executable_mode,
)

_OUTDATED_HEADERS = ("path", "linkpath", "size", "GNU.sparse.")


class OriginalTar:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._tar = tarfile.TarFile(fileobj=file, encoding="utf-8", errors="surrogateescape")
        self._ends: dict[tarfile.TarInfo, int] = {}  # where each entry's blocks end
        while entry := self._tar.next():
            self._ends[entry] = self._tar.offset
        self._entries = {_as_checked(entry.name): entry for entry in self._ends}

    def names(self) -> list[str]:
        return [name for name, entry in self._entries.items() if name and not entry.isdir()]

    def open(self, name: str) -> IO[bytes]:
        content = self._tar.extractfile(self._entries[name])
        assert content
        return content

    def write(self, target: Path, replacements: Replacements) -> None:
        position = 0
        with target.open("wb") as file:
            for entry, end in self._ends.items():
                name = _as_checked(entry.name)
                copy_bytes(self._file, file, position, entry.offset)  # a global header
                position = end
                if name in replacements:
                    for member in replacements[name] if entry is self._entries[name] else ():
                        self._add(file, member, like=entry)
                elif entry.islnk() and _as_checked(entry.linkname) in replacements:
                    # A hard link keeps the old bytes: an edit may be right for one place only.
                    with self.open(name) as content:
                        _write_member(file, entry, content)
                else:
                    copy_bytes(self._file, file, entry.offset, end)
            file.write(bytes(2 * tarfile.BLOCKSIZE))
            file.write(bytes(-file.tell() % tarfile.RECORDSIZE))

    def _add(self, file: IO[bytes], member: NewMember, like: tarfile.TarInfo) -> None:
        entry, name = copy.copy(like), _as_checked(like.name)
        if member.name != name:
            entry.name = _spelled_like(like.name, member.name)
        if member.executable:
            entry.mode = executable_mode(like.mode)
        with member.content.open("rb") if member.content else self.open(name) as content:
            _write_member(file, entry, content)


def _as_checked(raw: str) -> str:
    """The name by which a check knows a member. It replaces bytes that are not UTF-8."""
    return clean_name(raw.encode(errors="surrogateescape").decode(errors="replace"))


def _spelled_like(raw: str, name: str) -> str:
    """A new name, with the original's own bytes for each folder that the two have in common."""
    spellings = {_as_checked(part): part for part in raw.split("/") if not part.isascii()}
    spelled = "/".join(spellings.get(part, part) for part in name.split("/"))
    return f"./{spelled}" if raw.startswith("./") else spelled


def _write_member(file: IO[bytes], like: tarfile.TarInfo, content: IO[bytes]) -> None:
    entry = copy.copy(like)
    entry.type, entry.linkname, entry.size = tarfile.REGTYPE, "", content.seek(0, 2)
    entry.pax_headers = {
        key: value
        for key, value in like.pax_headers.items()
        if not key.startswith(_OUTDATED_HEADERS)
    }
    file.write(entry.tobuf(tarfile.PAX_FORMAT, "utf-8"))
    content.seek(0)
    shutil.copyfileobj(content, file)
    file.write(bytes(-entry.size % tarfile.BLOCKSIZE))
