"""Keeps an artifact's text as text, wherever it is shown."""

import json
import re
from collections.abc import Iterator

from mac_artifact_check._text import printable

_LOG_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=\[)", re.MULTILINE)
# What a job log, or a search for our hidden comment marker, would act on even within code.
_ACTIVE = re.compile(r"(##(?=\[)|<(?=!--))")
_CODE_SPAN = re.compile(r"(?:(?<!\S)|(?<=\s\())`([^`]+)`(?=[).,;:]*(?:\s|$))")
_TOKEN = re.compile(r"((?:<[a-z ]{1,30}>|\S)+)")  # a <place holder> stays in one piece
_WORD = re.compile(r"""(\(?)(.+?)([.,;:!?]?\)?[.,;:]?)""")
# Words and version numbers. GitHub makes links of "GH-1" and of a commit's hexadecimal digits.
_PLAIN = re.compile(
    r"""(?!.*[0-9a-f]{7})["']?"""
    r"""(?:[a-z0-9]+(?:['-][a-z][a-z0-9]*)*|[0-9]+(?:[.,][0-9x]+)+|e\.g|x86_64)["']?""",
    re.IGNORECASE | re.ASCII,
)


def log_safe(text: str) -> str:
    """Make lines harmless to a terminal and to an Actions log, which obeys `::` and `##[`."""
    return without_log_commands("\n".join(map(printable, text.split("\n"))))


def without_log_commands(text: str) -> str:
    return _LOG_COMMAND.sub(r"\1\2\\", text)


def json_text(document: object) -> str:
    """JSON that is safe to print in a log. `#` only occurs within strings, so it can be escaped."""
    return json.dumps(document, indent=2).replace("##[", "##\\u005b") + "\n"


def shell_line(command: str) -> str:
    """Make a command safe to print in a log, without changing what a shell makes of it.

    The risky characters only occur inside single quotes, where an added '' means nothing.
    """
    return _ACTIVE.sub(r"\1''", printable(command))


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """A sentence's pieces, and whether each is code: a `span`, or anything but a plain word."""
    for index, part in enumerate(_CODE_SPAN.split(printable(text))):
        if index % 2:
            yield part, True
        else:
            for word in _TOKEN.split(part):
                yield from _word_pieces(word)


def markdown_code(text: str) -> str:
    """Wrap text in a code span, the one place where GitHub makes no mention, link or emoji."""
    text = _ACTIVE.sub(r"\1\\", printable(text))
    if not text.strip():
        return ""
    ticks = _ticks(text, 1)
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def markdown_text(text: str) -> str:
    """A sentence in which all but plain words, so every path and symbol, is set as code."""
    marked = "".join(markdown_code(part) if code else part for part, code in split_code(text))
    return re.sub(r"^([0-9]+)([.)])(?!\S)", r"\1\\\2", marked.strip())  # or it would open a list


def markdown_cell(markdown: str) -> str:
    return markdown.replace("|", "\\|")


def markdown_commands(commands: tuple[str, ...]) -> str:
    return markdown_block("\n".join(map(shell_line, commands)), "sh")


def markdown_block(text: str, language: str = "") -> str:
    lines = _ACTIVE.sub(r"\1\\", log_safe(text))
    fence = _ticks(lines, 3)
    return f"{fence}{language}\n{lines}\n{fence}"


def _word_pieces(word: str) -> list[tuple[str, bool]]:
    if not word.strip(" ().,;:"):
        return [(word, False)]
    parts = _WORD.fullmatch(word)
    assert parts
    opening, core, closing = parts.groups()
    if _PLAIN.fullmatch(core):
        return [(word, False)]
    if "(" in core and closing.startswith(")"):
        core, closing = core + ")", closing[1:]
    return [(opening, False), (core, True), (closing, False)]


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
