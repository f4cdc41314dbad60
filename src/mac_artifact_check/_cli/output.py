"""Writes to the terminal and to the `--output` file."""

import io
import os
import sys
from pathlib import Path

from mac_artifact_check._cli import PROGRAM
from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Report
from mac_artifact_check._report.escape import log_safe
from mac_artifact_check._report.render import render
from mac_artifact_check._report.verdict import verdict_line
from mac_artifact_check._text import printable

_FORMAT_OF_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".sarif": "sarif"}


def write_report(report: Report, format: str | None, output: str | None, verbose: bool) -> None:
    if output in (None, "-"):
        colour = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
        show(render(report, format or "text", verbose=verbose, colour=colour))
        return
    path = Path(output or "")
    format = format or _FORMAT_OF_SUFFIX.get(path.suffix.lower(), "text")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(report, format, verbose=verbose), encoding="utf-8")
    except OSError as failure:
        write_report(report, "text", None, verbose)  # the check's work is not lost
        raise UsageError(f"cannot write {output}: {failure.strerror}") from None
    show(log_safe(f"{verdict_line(report)}\nThe {format} report is in {output}\n"))


def show(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(text, end="", flush=True)
    except OSError as failure:
        # Python flushes again as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(failure, BrokenPipeError):  # `| head` keeps the verdict's exit code
            raise UsageError(f"cannot write to standard output: {failure.strerror}") from None


def complain(message: str) -> None:
    print(log_safe(f"{PROGRAM}: {printable(message)}"), file=sys.stderr)
