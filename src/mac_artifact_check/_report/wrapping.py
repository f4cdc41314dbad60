"""Fits the text report to a terminal.

The template marks its lines with control characters, which no artifact's text can hold by then.
"""

import re
import textwrap

KEEP = "\0"  # starts a line that is never broken: a command, or a row of a table
HANG = "\1"  # stands where the later parts of a broken line start
_JOINED = "\2"  # a space at which a line is not broken
_CODE_SPAN = re.compile(r"`[^`]+`")


def fit(text: str, width: int | None) -> str:
    """Break long lines, but not within a path or a `command`. With no width, break none."""
    return "\n".join(_fit_line(line, width) for line in text.split("\n"))


def _fit_line(line: str, width: int | None) -> str:
    plain = line.replace(KEEP, "").replace(HANG, "").rstrip(" ")
    if not width or len(plain) <= width or KEEP in line:
        return plain
    indent = line.index(HANG) if HANG in line else len(line) - len(line.lstrip())
    room = width - indent - 3  # punctuation may follow

    def kept_whole(span: re.Match[str]) -> str:
        return span[0].replace(" ", _JOINED) if len(span[0]) <= room else span[0]

    return textwrap.fill(
        _CODE_SPAN.sub(kept_whole, plain[indent:]),
        width,
        initial_indent=plain[:indent],
        subsequent_indent=" " * (indent or 2),
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(_JOINED, " ")
