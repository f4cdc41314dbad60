"""Reads a tar archive in one pass, keeping its members in scratch files."""

import io
import re
import stat
import sys
import tarfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, cast

from isal.isal_zlib import crc32

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.attributes import (
    SIGNATURE_ATTRIBUTE,
    holds_signature,
    sidecar_owner,
)
from mac_artifact_check._formats.compression import CHUNK, Unpacked, unpacked
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import (
    MAX_PATH,
    clean_name,
    in_app,
    is_container,
    read_binary,
    sniff,
)
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import MachO

_MAX_HEADER_BYTES = 1 << 20
_ENDLESS_NUMBER = re.compile(rb"(?<!\d)\d{256}")  # older tarfile modules take quadratic time


class _Stored(NamedTuple):
    file: File
    spool: Path
    offset: int = 0
    checksum: int = 0

    @property
    def extent(self) -> Extent:
        return Extent(self.spool, self.offset, self.file.size)


def is_tar(head: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def read_tar(path: Path, context: Context) -> Contents:
    """Read a tar. The caller vets its layout, since each kind of package allows other symlinks."""
    stored, folders = _store_members(path, context)
    binaries = {each.spool: each for each in stored.values() if each.file.content is Content.MACHO}
    size = sum(each.file.size for each in binaries.values())
    results = context.workers.map(partial(_read_binary, context.limits), [*binaries.values()], size)
    facts = dict(zip(binaries, results, strict=True))

    def read_member(name: str) -> bytes:
        member = stored[name]
        context.limits.enforce("read_bytes", member.file.size, name)
        return member.extent.read()

    def spool(name: str) -> Path:
        if stored[name].file.content is not Content.OTHER:
            return stored[name].spool
        with stored[name].extent.open() as stream:
            return context.spool(stream)

    files = [each.file._replace(macho=facts.get(each.spool)) for each in stored.values()]
    return Contents(
        files, read_member, spool, lambda name: stored[name].extent.open, frozenset(folders)
    )


def _read_binary(limits: Limits, member: _Stored) -> MachO:
    return read_binary(member.file.name, lambda: member.spool.open("rb"), member.file.size, limits)


def _store_members(path: Path, context: Context) -> tuple[dict[str, _Stored], set[str]]:
    """The members by path, and the folders."""
    stored: dict[str, _Stored] = {}
    shared, packed = context.spool(io.BytesIO()), path.stat().st_size
    total = linked = 0
    signed, folders = set(), set()
    with unpacked(path, context) as stream:
        for count, (entry, chunks) in enumerate(_entries(stream), 1):
            total += entry.size
            context.enforce_size(packed, total, count)
            signed.add(_signed_by_attributes(entry, chunks))
            if (name := clean_name(entry.name)) and entry.isdir():
                folders.add(name)
            if not name or entry.isdir() or entry.isdev():
                continue
            if entry.islnk():
                member = _hard_link(name, entry, stored)
                linked += member.file.size
                context.limits.enforce("unpacked_bytes", total + linked, "the archive")
            elif entry.issym():
                member = _symlink(name, entry, shared)
            else:
                member = _store(name, entry, chunks, shared, context)
            twin = stored.setdefault(name, member)
            if (twin.file._replace(mode=member.file.mode), twin.checksum) != (
                member.file,
                member.checksum,
            ):
                raise UnreadableError(f"it holds two different members named {name}")
    for name in signed & stored.keys():
        file = stored[name].file._replace(signed_by_attributes=True)
        stored[name] = stored[name]._replace(file=file)
    return stored, folders


def _signed_by_attributes(entry: tarfile.TarInfo, chunks: Iterator[bytes]) -> str:
    """The file for which this entry carries a signature in extended attributes, if any."""
    if entry.isfile() and (owner := sidecar_owner(entry.name)):
        return owner if holds_signature(next(chunks, b"")) else ""
    signed = any(key.endswith(SIGNATURE_ATTRIBUTE) for key in entry.pax_headers)
    return clean_name(entry.name) if signed else ""


def _hard_link(name: str, entry: tarfile.TarInfo, stored: dict[str, _Stored]) -> _Stored:
    if not (target := stored.get(clean_name(entry.linkname))):
        raise UnreadableError(f"member {name} is a hard link to {entry.linkname}, which it lacks")
    return target._replace(file=target.file._replace(path=name, name=name, member=name))


def _symlink(name: str, entry: tarfile.TarInfo, shared: Path) -> _Stored:
    if len(entry.linkname) > MAX_PATH:
        raise UnreadableError(f"symlink {name} leads to a path too long for macOS")
    mode = stat.S_IFLNK | 0o777
    return _Stored(File(name, name, name, 0, mode=mode, symlink=entry.linkname), shared)


def _store(
    name: str, entry: tarfile.TarInfo, chunks: Iterator[bytes], shared: Path, context: Context
) -> _Stored:
    """Copy a member to scratch. Binaries and zips get a file each, and the rest share one."""
    head, checksum = next(chunks, b""), 0
    content = sniff(head, name)
    path = shared if content is Content.OTHER else context.spool(io.BytesIO())
    # A large file of data is read again only if it is an app's, or holds other files.
    kept = (
        path is not shared
        or entry.size <= context.limits.read_bytes
        or in_app(name)
        or is_container(name)
    )
    with path.open("ab") as spool:
        offset = spool.tell()
        for chunk in chain([head], chunks):
            checksum = crc32(chunk, checksum)
            if kept:
                spool.write(chunk)
    mode = stat.S_IFREG | entry.mode & 0o7777
    return _Stored(File(name, name, name, entry.size, content, mode), path, offset, checksum)


class _Guarded:
    """A stream that refuses huge headers, since tarfile believes any size that one gives."""

    def __init__(self, stream: Unpacked) -> None:
        self._stream, self.tell, self.seek = stream, stream.tell, stream.seek
        self.header_start: int | None = 0  # None while a member's data is read
        self.last_read = b""

    def read(self, count: int) -> bytes:
        if self.header_start is None:
            return self._stream.read(count)
        if count < 0 or self.tell() + count - self.header_start > _MAX_HEADER_BYTES:
            raise UnreadableError("a member's header is larger than any archiver writes")
        self.last_read = self._stream.read(count)
        if _ENDLESS_NUMBER.search(self.last_read):
            raise UnreadableError("a member's header is corrupt")
        return self.last_read

    def seekable(self) -> bool:
        return True


def _entries(stream: Unpacked) -> Iterator[tuple[tarfile.TarInfo, Iterator[bytes]]]:
    guarded = _Guarded(stream)
    try:
        source = cast("IO[bytes]", guarded)
        with tarfile.open(fileobj=source, mode="r:", encoding="utf-8", errors="replace") as archive:
            while entry := archive.next():
                if entry.size < 0:
                    raise UnreadableError(f"member {entry.name} has a negative size")
                guarded.header_start = None
                yield entry, _chunks(archive, entry)
                guarded.header_start = archive.offset
                archive.members, archive.pax_headers = [], {}  # type: ignore[attr-defined]
    except (tarfile.TarError, ValueError, IndexError, RecursionError) as error:
        raise UnreadableError(f"it is truncated or not a tar archive ({error})") from None
    # tarfile takes a damaged header for the end. Some archivers write no end marker.
    if guarded.last_read != bytes(tarfile.BLOCKSIZE) and (
        guarded.last_read or not stream.compressed
    ):
        raise UnreadableError("it is truncated, or a member's header is corrupt")
    stream.seek(sys.maxsize)  # the compressor's checksum comes last


def _chunks(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
    try:
        if member := archive.extractfile(entry):
            yield from iter(partial(member.read, CHUNK), b"")
    except (tarfile.TarError, ValueError, IndexError):
        raise UnreadableError(f"it is truncated, in member {entry.name}") from None
