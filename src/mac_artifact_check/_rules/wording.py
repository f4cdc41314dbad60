"""Phrases and shell lines that several rules use."""

from collections.abc import Iterable, Sequence
from posixpath import basename
from typing import Any

from mac_artifact_check._formats.package import File
from mac_artifact_check._rules.subject import Fault
from mac_artifact_check._text import shell_path

_LISTED = 4


def files_of(faults: Iterable[Fault[Any]]) -> list[File]:
    return list({fault.file.path: fault.file for fault in faults}.values())


def who(faults: Sequence[Fault[Any]], singular: str, plural: str) -> str:
    """The subject and verb of a headline: one file by name, several by number."""
    files = files_of(faults)
    if len(files) == 1:
        return f"{basename(files[0].name)} {singular}"
    return f"{len(files)} files {plural}"


def listing(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    if len(unique) > _LISTED:
        return f"{', '.join(unique[: _LISTED - 1])} and {len(unique) - _LISTED + 1} more"
    return " and ".join(filter(None, (", ".join(unique[:-1]), *unique[-1:])))


def operands(files: Iterable[File]) -> str:
    return " ".join(shell_path(file.member) for file in files)


def sign_again(files: Sequence[File]) -> str:
    return f"codesign --force --sign - {operands(files)}"


def certificate_caveat(files: Iterable[File]) -> str:
    if any(file.image and file.image.signature.has_certificate for file in files):
        return " Ad hoc signing replaces the Developer ID signature: give your identity for `-`."
    return ""
