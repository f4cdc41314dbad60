"""Turns edits into the shell lines that make them on a Mac, in the unpacked artifact."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from posixpath import dirname

from mac_artifact_check._macos.libraries import is_system_path
from mac_artifact_check._remedy.edits import (
    Chmod,
    Copy,
    Edit,
    MergeRpaths,
    Move,
    Relink,
    Retag,
    Sign,
)
from mac_artifact_check._text import shell_path, shell_word

_LIBRARY_FILE = re.compile(r"/.*\.(?:dylib|so|jnilib)", re.DOTALL)


def can_be_typed(edits: Iterable[Edit]) -> bool:
    """Whether shell lines can make all these edits. Making only some could break the file."""
    return all(map(_can_be_typed, edits))


def _can_be_typed(edit: Edit) -> bool:
    match edit:
        case Copy(source=link, outside=True):  # only if the link says where the build found it
            return bool(_LIBRARY_FILE.fullmatch(link)) and not is_system_path(link)
        case Retag():
            # Each file asks for a minimum of its own, and the wheel can have but one.
            # `wheel tags` does nothing where the name stays the same.
            return not edit.raises_to and edit.new_name != edit.member
    return isinstance(edit, Relink | MergeRpaths | Sign | Copy | Move | Chmod)


def shell_lines(edits: Sequence[Edit]) -> tuple[str, ...]:
    """The edits in order, each once, with one `chmod` and one `codesign` at the end."""
    lines = list(dict.fromkeys(line for edit in edits for line in _lines(edit)))
    for kind, command in ((Chmod, "chmod +x"), (Sign, "codesign --force --sign -")):
        members = (edit.member for edit in edits if isinstance(edit, kind))
        if operands := " ".join(map(shell_path, dict.fromkeys(members))):
            lines.append(f"{command} {operands}")
    return tuple(lines)


def _lines(edit: Edit) -> Iterator[str]:
    match edit:
        case Relink(_, member, old, new):
            yield _change(member, "-change", old, new)
        case MergeRpaths(_, member, rpaths):
            yield from _merge_rpaths(member, Counter(rpaths))
        case Copy(_, member, source, outside):
            yield from _make_folder(member, member if outside else source)
            yield f"cp {shell_path(source)} {shell_path(member)}"
        case Move(_, member, target):
            yield from _make_folder(target, member)
            yield f"mv {shell_path(member)} {shell_path(target)}"
        case Retag(_, wheel, tag):
            python, abi, platform = map(shell_word, tag.split("-"))
            options = f"--abi-tag {abi} --platform-tag {platform}"
            if f"-{python}-" not in wheel:
                options = f"--python-tag {python} {options}"
            yield f"wheel tags --remove {options} {shell_path(wheel)}"


def _merge_rpaths(member: str, counts: Counter[str]) -> Iterator[str]:
    """An rpath can only be added last, so those after a repeated one go and come back too."""
    for rpath in dropwhile(lambda rpath: counts[rpath] == 1, counts):
        # Apple's tool deletes one copy a call, and LLVM's deletes all.
        yield f"while {_change(member, '-delete_rpath', rpath)} 2>/dev/null; do :; done"
        yield _change(member, "-add_rpath", rpath)


def _change(member: str, option: str, *values: str) -> str:
    return f"install_name_tool {option} {' '.join(map(shell_word, values))} {shell_path(member)}"


def _make_folder(path: str, existing: str) -> Iterator[str]:
    if dirname(path) not in ("", dirname(existing)):
        yield f"mkdir -p {shell_path(dirname(path))}"
