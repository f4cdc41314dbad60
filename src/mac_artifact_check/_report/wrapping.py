"""Fits the text report to a terminal.

The template marks its lines with control characters, which no artifact's text can hold by then.
"""

import textwrap

KEEP = "\0"  # starts a line that is never broken: a command, or a row of a table
HANG = "\1"  # stands where the later parts of a broken line start


def fit(text: str, width: int | None) -> str:
    """Break lines between words, so that a path is never cut. With no width, break none."""
    return "\n".join(_fit_line(line, width) for line in text.split("\n"))


def _fit_line(line: str, width: int | None) -> str:
    plain = line.replace(KEEP, "").replace(HANG, "").rstrip(" ")
    if not width or len(plain) <= width or KEEP in line:
        return plain
    indent = line.index(HANG) if HANG in line else len(line) - len(line.lstrip())
    return textwrap.fill(
        plain[indent:],
        width,
        initial_indent=plain[:indent],
        subsequent_indent=" " * (indent or 2),
        break_long_words=False,
        break_on_hyphens=False,
    )
