"""Writes to the terminal and to the `--output` file."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from mac_artifact_check._cli.program import PROGRAM
from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Report
from mac_artifact_check._report.escape import log_safe
from mac_artifact_check._report.render import render, save_all
from mac_artifact_check._report.verdict import verdict_line
from mac_artifact_check._text import printable


def write_report(
    report: Report, format: str | None, outputs: Sequence[str] | None, verbose: bool
) -> None:
    """Writes each of the files; `-`, or no file at all, stands for standard output."""
    files = [output for output in outputs or () if output not in ("", "-")]
    failures = save_all(report, files, format, verbose=verbose, several=len(outputs or ()) > 1)
    asked = not files or "-" in (outputs or ())
    if asked or failures:  # a file that cannot be written does not lose the check's work
        colour = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
        style = {"verbose": verbose, "colour": colour}
        show(render(report, (asked and format) or "text", columns=_columns(), **style))
    else:
        places = printable(", ".join(files))
        show(log_safe(f"{verdict_line(report)}\nThe report is in {places}\n"))
    if failures:
        raise UsageError("; ".join(failures))


def _columns() -> int | None:
    """The terminal's width, or None for a log or a pipe, which is easier to search unwrapped."""
    import shutil

    has_width = sys.stdout.isatty() or os.getenv("COLUMNS")
    return max(shutil.get_terminal_size().columns, 40) if has_width else None


def show(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(text, end="", flush=True)
    except OSError as failure:
        _discard(sys.stdout)
        if not isinstance(failure, BrokenPipeError):  # `| head` keeps the verdict's exit code
            raise UsageError(f"cannot write to standard output: {failure.strerror}") from None


def complain(message: str) -> None:
    try:
        print(log_safe(f"{PROGRAM}: {printable(message)}"), file=sys.stderr, flush=True)
    except OSError:  # the report and the exit code still say it
        _discard(sys.stderr)


def replace_closed_streams() -> None:
    """Stand in for a stream that `>&-` or `2>&-` closed, so that report files are still written."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115


def _discard(stream: TextIO) -> None:
    """Send the stream to nowhere, or Python would fail again when it flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
