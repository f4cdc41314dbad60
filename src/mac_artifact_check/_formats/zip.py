"""Lists a zip archive and reads the facts of every Mach-O file in it."""

import re
import stat
import struct
import zipfile
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.attributes import (
    SIDECAR_HEAD_BYTES,
    holds_signature,
    sidecar_owner,
)
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.members import (
    HEAD_BYTES,
    MAX_PATH,
    clean_name,
    read_binary,
    sniff,
    vet_layout,
)
from mac_artifact_check._formats.package import Content, File, Origin
from mac_artifact_check._formats.zip_stream import METHODS, ZipMember
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import MachO

_BATCH_BYTES = 2 << 20

# Gradle's fat jars hold one of these from each dependency.
_MAY_REPEAT = re.compile(
    r"(?:META-INF/(?:versions/\d+/)?)?module-info\.class|META-INF/services/[^/]+"
    r"|META-INF/(?:(?:LICENSE|NOTICE|DEPENDENCIES)[^/]*|INDEX\.LIST|[^/]+\.properties)"
)


class _Listing(NamedTuple):
    members: dict[str, ZipMember]
    modes: dict[str, int | None]
    sidecars: dict[str, ZipMember]  # by the path of the file whose extended attributes they hold
    folders: set[str]


def read_zip(origin: Origin, context: Context) -> Contents:
    members, modes, sidecars, folders = _list_members(origin.path, context)

    def read_member(name: str) -> bytes:
        context.limits.enforce("read_bytes", members[name].size, name)
        with members[name].open() as stream:
            return stream.read(members[name].size)

    def spool(name: str) -> Path:
        with members[name].open() as stream:
            return context.spool(stream)

    batches = _batches(members.values())
    size = sum(member.size for member in members.values())
    results = context.workers.map(partial(_examine, context.limits), batches, size)
    native = {name: facts for batch in results for name, facts in batch.items()}

    files = []
    for name, member in members.items():
        mode = modes[name]
        is_link = mode is not None and stat.S_ISLNK(mode) and member.size <= MAX_PATH
        target = read_member(name).decode(errors="replace") if is_link else None
        content, macho = native.get(name, (Content.OTHER, None))
        file = File(name, name, name, member.size, content, mode, target, macho)
        files.append(_with_attributes(file, sidecars[name]) if name in sidecars else file)
    vet_layout(files)
    return Contents(files, read_member, spool, lambda name: members[name].open, frozenset(folders))


def _with_attributes(file: File, sidecar: ZipMember) -> File:
    with sidecar.open() as stream:
        signed = holds_signature(stream.read(SIDECAR_HEAD_BYTES))
    inline = not sidecar.name.startswith("__MACOSX/")
    return file._replace(signed_by_attributes=signed, inline_attributes=inline)


def member_names(path: Path, context: Context) -> list[str]:
    return list(_list_members(path, context).members)


def _batches(members: Iterable[ZipMember]) -> list[list[ZipMember]]:
    """Largest first, so that no worker ends on the longest task; small ones share a task."""
    batches: list[list[ZipMember]] = []
    room = 0
    for member in sorted(members, key=lambda member: -member.size):
        if room <= 0:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(member)
        room -= member.size
    return batches


def _examine(limits: Limits, batch: list[ZipMember]) -> dict[str, tuple[Content, MachO | None]]:
    """What each member is, leaving out the many that are nothing of note."""
    found: dict[str, tuple[Content, MachO | None]] = {}
    with batch[0].archive.open("rb") as archive:
        for member in batch:
            content = sniff(member.head(archive, HEAD_BYTES))
            if content is Content.MACHO:
                macho = read_binary(member.name, member.open, member.size, limits)
                found[member.name] = content, macho
            elif content is not Content.OTHER:
                found[member.name] = content, None
    return found


def _list_members(path: Path, context: Context) -> _Listing:
    try:
        context.limits.enforce("members", _declared_members(path), "the archive")
        with zipfile.ZipFile(path) as archive:
            entries, directory_offset = archive.infolist(), archive.start_dir
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, struct.error) as error:
        cause = "" if "not a zip file" in str(error) else f" ({error})"
        raise UnreadableError(f"it is truncated or not a zip archive{cause}") from None
    unpacked = sum(entry.file_size for entry in entries)
    context.enforce_size(path.stat().st_size, unpacked, len(entries))
    starts = sorted({entry.header_offset for entry in entries})
    if len(starts) < len(entries):
        raise UnreadableError("its members overlap one another")
    ends = dict(pairwise([*starts, directory_offset]))
    members: dict[str, ZipMember] = {}
    modes, sidecars, folders = {}, {}, set()
    for entry in entries:
        name, owner = clean_name(entry.filename), sidecar_owner(entry.filename)
        if name and entry.is_dir():
            folders.add(name)
        if not (name or owner) or entry.filename.endswith("/"):
            continue
        if entry.flag_bits & 1 or entry.compress_type not in METHODS:
            raise UnreadableError(f"member {name} is encrypted, or packed by a rare method")
        member = ZipMember(
            path,
            name or entry.filename,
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
        twin = None if _MAY_REPEAT.fullmatch(name) else members.get(name)
        if twin and (twin.size, twin.crc) != (member.size, member.crc):
            raise UnreadableError(f"it holds two different members named {name}")
        members[name] = member
        modes[name] = entry.external_attr >> 16 or None
    return _Listing(members, modes, sidecars, folders)


def _declared_members(path: Path) -> int:
    """The count in the end record: listing millions of members only to refuse them is slow."""
    with path.open("rb") as archive:
        record = zipfile._EndRecData(archive)  # type: ignore[attr-defined]
    return int(record[4]) if record else 0
