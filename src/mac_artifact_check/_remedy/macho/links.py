"""Changes which libraries a slice links, and the folders in which it looks for them."""

import struct

from macholib import mach_o

from mac_artifact_check._macho.commands import LINK_COMMANDS
from mac_artifact_check._macho.encoding import read_string
from mac_artifact_check._macho.facts import FLAT_ORDINAL, Link
from mac_artifact_check._remedy.macho.draft import SliceDraft, kind_of, round_up, with_fields
from mac_artifact_check._remedy.macho.ordinals import renumber

_VERSION_1 = 0x10000


def relink(draft: SliceDraft, old: str, new: str) -> None:
    """Rename a link. If the new name is linked already the two are merged, as dyld demands."""
    indexes = [index for index, link in _links(draft).items() if link.name == old]
    for index in indexes:
        draft.commands[index] = _renamed(draft.commands[index], new)
    if indexes:
        _merge(draft, new)


def add_link(draft: SliceDraft, name: str) -> None:
    """Link one more library. It goes last, so that the others keep their numbers."""
    if all(link.name != name for link in _links(draft).values()):
        fields = struct.pack("<6I", mach_o.LC_LOAD_DYLIB, 0, 24, 2, _VERSION_1, _VERSION_1)
        draft.commands.append(_renamed(fields, name))


def unlink(draft: SliceDraft, name: str) -> None:
    """Drop a link. What was imported from it is then looked for in the whole process."""
    _remove(draft, [index for index, link in _links(draft).items() if link.name == name], None)


def merge_repeated_links(draft: SliceDraft) -> None:
    for name in dict.fromkeys(link.name for link in _links(draft).values()):
        _merge(draft, name)


def add_rpath(draft: SliceDraft, rpath: str) -> None:
    if rpath not in draft.parsed().rpaths:
        draft.commands.append(_renamed(struct.pack("<3I", mach_o.LC_RPATH, 0, 12), rpath))


def delete_rpath(draft: SliceDraft, rpath: str) -> None:
    for index in reversed(_rpath_indexes(draft, rpath)):
        del draft.commands[index]


def drop_repeated_rpaths(draft: SliceDraft) -> None:
    """Keep the first of each, since their order is the order of the search."""
    for rpath in set(draft.parsed().rpaths):
        for index in reversed(_rpath_indexes(draft, rpath)[1:]):
            del draft.commands[index]


def _links(draft: SliceDraft) -> dict[int, Link]:
    """Each link, by the index of its command."""
    indexes = (i for i, command in enumerate(draft.commands) if kind_of(command) in LINK_COMMANDS)
    return dict(zip(indexes, draft.parsed().links, strict=True))


def _rpath_indexes(draft: SliceDraft, rpath: str) -> list[int]:
    return [
        index
        for index, command in enumerate(draft.commands)
        if kind_of(command) == mach_o.LC_RPATH and read_string(command, _name_at(command)) == rpath
    ]


def _name_at(command: bytes) -> int:
    return int.from_bytes(command[8:12], "little")


def _renamed(command: bytes, name: str) -> bytes:
    named = command[: _name_at(command)] + name.encode() + b"\0"
    size = round_up(len(named), 8)
    return with_fields(named.ljust(size, b"\0"), 4, "<I", size)


def _merge(draft: SliceDraft, name: str) -> None:
    """Leave one link of this name: the most demanding of them, in the place of the first."""
    repeats = {index: link for index, link in _links(draft).items() if link.name == name}
    first, *later = repeats
    strongest = max(repeats, key=lambda index: (repeats[index].reexport, not repeats[index].weak))
    draft.commands[first] = draft.commands[strongest]
    _remove(draft, later, first)


def _remove(draft: SliceDraft, indexes: list[int], heir: int | None) -> None:
    """Delete link commands, and give their imports to the link at the index `heir`, if any."""
    if not indexes:
        return
    before = list(_links(draft))
    kept = (index for index in before if index not in indexes)
    ordinals = {index: ordinal for ordinal, index in enumerate(kept, 1)}
    inherited = FLAT_ORDINAL if heir is None else ordinals[heir]
    renumber(draft, {old: ordinals.get(index, inherited) for old, index in enumerate(before, 1)})
    for index in reversed(indexes):
        del draft.commands[index]
