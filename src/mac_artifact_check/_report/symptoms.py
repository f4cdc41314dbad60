"""Says what a pasted error from dyld, pip, the JVM or Node means, and how to find its cause."""

import re
import textwrap
import tomllib
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import UsageError
from mac_artifact_check._rules.registry import RULES
from mac_artifact_check._runtime.mac import dyld_cause
from mac_artifact_check._text import printable, shell_path

_LONGEST = 20_000  # characters kept from each end of a long log
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# From a path's start up to the environment or app that it lies in.
_CHECKABLE = re.compile(
    r"(?<![\w.:/@-])~?/(?:[^\s'\"():]| (?![/-])){0,500}?"
    r"(?:site-packages|node_modules|\.app)(?![\w.-])"
)
_ABOUT_AN_ABSENT_FILE = ("external-library", "unresolved-library")


class Symptom(NamedTuple):
    meaning: str
    remedy: str
    pattern: str = ""
    kind: str = ""
    check: str = ""
    command: str = ""
    rule: str = ""


def explain_error(pasted: str) -> str:
    """Raises UsageError if the text holds no error that is known."""
    if len(pasted) > 2 * _LONGEST:
        pasted = f"{pasted[:_LONGEST]}\n{pasted[-_LONGEST:]}"
    text = " ".join(_COLOURS.sub("", pasted).translate(_PLAIN_QUOTES).split())
    symptom, subject = _match(text)
    shown = printable(subject[:300]) or "The file"
    command = symptom.command or _check_command(symptom, subject, text)
    hint = " this, with your own file in place of the capitals" if " THE-" in command else ""
    paragraphs = [
        _wrapped(f"What it means: {symptom.meaning.format(shown)}"),
        _wrapped(f"What to do: {symptom.remedy.format(shown)}"),
        f"To find the cause, run{hint}:\n  {command}",
    ]
    if symptom.rule in RULES:
        paragraphs.append(f"For more, run:\n  mac-artifact-check explain {symptom.rule}")
    return "\n\n".join(paragraphs) + "\n"


def _match(text: str) -> tuple[Symptom, str]:
    """The first symptom that fits, and the file, symbol or package that it is about."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    cause = dyld_cause(text)
    for symptom in (Symptom(**fields) for fields in table["symptom"]):
        if symptom.pattern and (match := re.search(symptom.pattern, text)):
            return symptom, next(filter(None, match.groups()), "")
        if cause and cause.kind.name == symptom.kind:
            return symptom, cause.subject.strip("()")
    raise UsageError(
        "that is not an error that this version knows. Paste the whole message, or look for the "
        "cause with `mac-artifact-check check` on your lock file, environment or app"
    )


def _check_command(symptom: Symptom, subject: str, text: str) -> str:
    if "{0}" in symptom.check:
        pinned = re.search(rf"{re.escape(subject)}==([\w.+!]*\w)", text)
        target = symptom.check.format(subject) + (f"@{pinned[1]}" if pinned else "")
    elif symptom.check != "package-lock.json" and (place := _CHECKABLE.search(text)):
        target = place[0]
    elif symptom.check:
        target = symptom.check
    elif "UnsatisfiedLinkError" in text:  # the path is that of a copy which the JVM has deleted
        target = "THE-JAR"
    elif subject.startswith("/") and symptom.rule not in _ABOUT_AN_ABSENT_FILE:
        target = subject
    else:
        target = "THE-PACKAGE-OR-LOCK-FILE"
    return f"mac-artifact-check check {shell_path(target)}"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 79, break_long_words=False, break_on_hyphens=False)
