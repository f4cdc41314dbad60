"""Makes `Contents` of members whose bytes lie uncompressed in files on this machine."""

import stat
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.attributes import (
    SIDECAR_HEAD_BYTES,
    holds_signature,
    sidecar_owner,
)
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import HEAD_BYTES, MAX_PATH, clean_name, read_binary, sniff
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import MachO


class StoredMember(NamedTuple):
    name: str  # as the container spells it
    mode: int | None  # with the bits that give its type
    data: Extent | None = None  # None for a link, a folder, or a file that cannot be read
    symlink: str | None = None
    signed_by_attributes: bool = False


def contents_of(members: Iterable[StoredMember], packed: int, context: Context) -> Contents:
    """The contents of a container of `packed` bytes. Of two members of one name, the last wins."""
    kept: dict[str, StoredMember] = {}
    folders, signed, total = set(), set(), 0
    for count, member in enumerate(members, 1):
        total += member.data.size if member.data else 0
        context.enforce_size(packed, total, count)
        owner, name = sidecar_owner(member.name), clean_name(member.name)
        if owner and member.data and holds_signature(member.data.read(SIDECAR_HEAD_BYTES)):
            signed.add(owner)
        elif name and stat.S_ISDIR(member.mode or 0):
            folders.add(name)
        elif name:
            kept[name] = member
    files = [_file(name, member, name in signed) for name, member in kept.items()]
    data = {name: member.data for name, member in kept.items() if member.data}

    binaries = [(file.name, data[file.name]) for file in files if file.content is Content.MACHO]
    binaries.sort(key=lambda binary: -binary[1].size)  # so that no worker ends on the longest
    size = sum(extent.size for _, extent in binaries)
    results = context.workers.map(partial(_read_binary, context.limits), binaries, size)
    facts = {name: macho for (name, _), macho in zip(binaries, results, strict=True)}

    def extent_of(name: str) -> Extent:
        if name not in data:
            raise UnreadableError(f"the content of {name} cannot be read")
        return data[name]

    def read_member(name: str) -> bytes:
        if name not in data:
            return b""
        context.limits.enforce("read_bytes", data[name].size, name)
        return data[name].read()

    def spool(name: str) -> Path:
        with extent_of(name).open() as stream:
            return context.spool(stream)

    files = [file._replace(macho=facts.get(file.name)) for file in files]
    return Contents(
        files, read_member, spool, lambda name: extent_of(name).open, frozenset(folders)
    )


def _file(name: str, member: StoredMember, signed: bool) -> File:
    if member.symlink is not None:
        if len(member.symlink) > MAX_PATH:
            raise UnreadableError(f"symlink {name} leads to a path too long for macOS")
        return File(name, name, name, 0, mode=member.mode, symlink=member.symlink)
    if not member.data:
        return File(name, name, name, 0, Content.UNKNOWN, member.mode)
    content = sniff(member.data.read(HEAD_BYTES), name)
    file = File(name, name, name, member.data.size, content, member.mode)
    return file._replace(signed_by_attributes=signed or member.signed_by_attributes)


def _read_binary(limits: Limits, binary: tuple[str, Extent]) -> MachO:
    name, extent = binary
    return read_binary(name, extent.open, extent.size, limits)
