"""Turns edits into the shell lines that make them on a Mac, in the unpacked artifact."""

import re
from collections.abc import Iterable, Iterator, Sequence
from posixpath import dirname

from mac_artifact_check._macos.libraries import is_system_path
from mac_artifact_check._remedy.edits import (
    AddRpath,
    Chmod,
    Copy,
    DeleteRpath,
    Edit,
    Move,
    Relink,
    Retag,
    Sign,
)
from mac_artifact_check._text import shell_path, shell_word

_LIBRARY_FILE = re.compile(r"/.*\.(?:dylib|so|jnilib)", re.DOTALL)


def can_be_typed(edits: Iterable[Edit]) -> bool:
    """Whether shell lines can make all these edits. Making only some could break the file.

    A library from outside can be copied only where its link says where the build found it.
    """
    sources = (edit.source for edit in edits if isinstance(edit, Copy) and edit.outside)
    return all(_LIBRARY_FILE.fullmatch(each) and not is_system_path(each) for each in sources)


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
        case AddRpath(_, member, rpath):
            yield _change(member, "-add_rpath", rpath)
        case DeleteRpath(_, member, rpath):
            # Apple's tool deletes one copy a call, and LLVM's deletes all.
            yield f"while {_change(member, '-delete_rpath', rpath)} 2>/dev/null; do :; done"
        case Copy(_, member, source, outside):
            yield from _make_folder(member, member if outside else source)
            yield f"cp {shell_path(source)} {shell_path(member)}"
        case Move(_, member, target):
            yield from _make_folder(target, member)
            yield f"mv {shell_path(member)} {shell_path(target)}"
        case Retag(_, wheel, tag):
            _, abi, platform = map(shell_word, tag.split("-"))
            options = f"--abi-tag {abi} --platform-tag {platform}"
            yield f"wheel tags --remove {options} {shell_path(wheel)}"


def _change(member: str, option: str, *values: str) -> str:
    return f"install_name_tool {option} {' '.join(map(shell_word, values))} {shell_path(member)}"


def _make_folder(path: str, existing: str) -> Iterator[str]:
    if dirname(path) not in ("", dirname(existing)):
        yield f"mkdir -p {shell_path(dirname(path))}"
