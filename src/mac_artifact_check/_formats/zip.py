"""Lists a zip archive and reads the facts of every Mach-O file in it."""

import io
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path

from mac_artifact_check._formats.attributes import (
    SIDECAR_HEAD_BYTES,
    holds_signature,
)
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.members import (
    HEAD_BYTES,
    MAX_PATH,
    read_binary,
    sniff,
    vet_layout,
)
from mac_artifact_check._formats.package import Content, File, Origin
from mac_artifact_check._formats.workers import in_batches
from mac_artifact_check._formats.zip_directory import Unzipper, read_directory
from mac_artifact_check._formats.zip_joined import read_joined
from mac_artifact_check._formats.zip_stream import ZipMember
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import MachO
from mac_artifact_check._macho.reader import OpenStream

_BATCH_BYTES = 2 << 20


def read_zip(origin: Origin, context: Context) -> Contents:
    unzipper = Unzipper.of(origin.name)
    members, modes, sidecars, folders = read_directory(origin.path, unzipper, context)

    def read_member(name: str) -> bytes:
        context.limits.enforce("read_bytes", members[name].size, name)
        return members[name].read()

    def join_members(names: Iterable[str]) -> Iterator[bytes]:
        wanted = [members[name] for name in names]
        if largest := max(wanted, key=attrgetter("size"), default=None):
            context.limits.enforce("read_bytes", largest.size, largest.name)
        return read_joined(origin.path, wanted, context.workers)

    def spool(name: str) -> Path:
        with members[name].open() as stream:
            return context.spool(stream)

    # Nearly all of a jar is classes, which are read later if they matter.
    is_jar = unzipper is Unzipper.JVM
    unknown = [m for name, m in members.items() if not (is_jar and name.endswith(".class"))]
    batches, size = in_batches(unknown, _BATCH_BYTES), sum(member.size for member in unknown)
    # The JVM reads only the members that it needs, and checks no CRC.
    examine = partial(_examine, context.limits, verify=not is_jar)
    results = context.workers.map(examine, batches, size)
    native = {name: facts for batch in results for name, facts in batch.items()}

    files = []
    for name, member in members.items():
        mode = modes[name]
        is_link = mode is not None and stat.S_ISLNK(mode) and member.size <= MAX_PATH
        target = read_member(name).decode(errors="replace") if is_link else None
        content, macho = native.get(name, (Content.OTHER, None))
        file = File(name, name, name, member.size, content, mode, target, macho)
        files.append(_with_attributes(file, sidecars[name]) if name in sidecars else file)
    if not is_jar:  # a jar is never unpacked, so `LICENSE` may be a folder too
        vet_layout(files)
    return Contents(
        files,
        read_member,
        spool,
        lambda name: members[name].open,
        frozenset(folders),
        join_members=join_members,
    )


def _with_attributes(file: File, sidecar: ZipMember) -> File:
    with sidecar.open() as stream:
        signed = holds_signature(stream.read(SIDECAR_HEAD_BYTES))
    inline = not sidecar.name.startswith("__MACOSX/")
    return file._replace(signed_by_attributes=signed, inline_attributes=inline)


def member_names(path: Path, context: Context) -> list[str]:
    return list(read_directory(path, Unzipper.MACOS, context).members)


def _examine(
    limits: Limits, batch: list[ZipMember], *, verify: bool
) -> dict[str, tuple[Content, MachO | None]]:
    """What each member is, leaving out the many that are nothing of note."""
    found: dict[str, tuple[Content, MachO | None]] = {}
    with batch[0].archive.open("rb") as archive:
        for member in batch:
            if not verify:
                facts = _identify(member, member.head(archive, HEAD_BYTES), member.open, limits)
            elif member.is_small:
                data = member.read_small(archive)
                facts = _identify(member, data[:HEAD_BYTES], partial(io.BytesIO, data), limits)
            else:
                with member.verifying() as open_stream:
                    facts = _identify(member, member.head(archive, HEAD_BYTES), open_stream, limits)
            if facts[0] is not Content.OTHER:
                found[member.name] = facts
    return found


def _identify(
    member: ZipMember, head: bytes, open_stream: OpenStream, limits: Limits
) -> tuple[Content, MachO | None]:
    if (content := sniff(head, member.name)) is not Content.MACHO:
        return content, None
    return content, read_binary(member.name, open_stream, member.size, limits)
