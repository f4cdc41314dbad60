"""Phrases and shell lines that several rules use."""

from collections.abc import Iterable, Sequence
from posixpath import basename
from typing import Any

from mac_artifact_check._formats.package import File
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._text import shell_path

_LISTED = 4
_CERTIFICATE = "Ad hoc signing replaces the Developer ID signature: give your identity for `-`."
_IN_A_WHEEL = "Run the commands in the folder that `wheel unpack` makes, then `wheel pack` it."


def files_of(faults: Iterable[Fault[Any]]) -> list[File]:
    return list({fault.file.path: fault.file for fault in faults}.values())


def who(faults: Sequence[Fault[Any]], singular: str, plural: str) -> str:
    """The subject and verb of a headline: one file by name, several by number."""
    files = files_of(faults)
    if len(files) == 1:
        return f"{basename(files[0].name)} {singular}"
    return f"{len(files)} files {plural}"


def it(faults: Sequence[Fault[Any]]) -> str:
    return "it" if len(files_of(faults)) == 1 else "them"


def listing(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    if len(unique) > _LISTED:
        return f"{', '.join(unique[: _LISTED - 1])} and {len(unique) - _LISTED + 1} more"
    return " and ".join(filter(None, (", ".join(unique[:-1]), *unique[-1:])))


def operands(files: Iterable[File]) -> str:
    return " ".join(shell_path(file.member) for file in files)


def script(
    subject: Subject, advice: str, commands: Iterable[str] = (), *, sign: Sequence[File] = ()
) -> dict[str, Any]:
    """A finding's advice and commands, which end by signing the files in `sign`."""
    lines, sentences = list(dict.fromkeys(commands)), [advice]
    if sign:
        lines.append(f"codesign --force --sign - {operands(sign)}")
    if any(file.image and file.image.signature.has_certificate for file in sign):
        sentences.append(_CERTIFICATE)
    if lines and subject.package.format == "wheel":
        sentences.append(_IN_A_WHEEL)
    return {"advice": " ".join(sentences), "commands": tuple(lines)}
