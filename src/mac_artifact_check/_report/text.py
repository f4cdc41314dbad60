"""The report for a terminal or a log."""

import sys
from functools import cache

from jinja2 import Template

from mac_artifact_check._model import Report
from mac_artifact_check._report.escape import shell_line, without_log_commands
from mac_artifact_check._report.templating import load_template
from mac_artifact_check._report.view import View
from mac_artifact_check._report.wrapping import HANG, KEEP, fit
from mac_artifact_check._text import printable

_STYLES = {
    **dict.fromkeys(("fail", "error", "incomplete", "unchecked"), "1;31"),
    **dict.fromkeys(("warn", "warning", "ignored"), "1;33"),
    **dict.fromkeys(("pass", "ok", "partly"), "32"),
    **dict.fromkeys(("n/a", "quiet"), "2"),
    "note": "1;36",
    "heading": "1",
}


class _Painted(str):
    """Text that is escaped already, and whose colour codes are ours."""


def render_text(
    report: Report, *, verbose: bool = False, colour: bool = False, columns: int | None = None
) -> str:
    shown = vars(View(report, verbose=verbose)) | {
        "verbose": verbose,
        "most": sys.maxsize if verbose else 5,  # of the lists within a finding
        "longest": sys.maxsize if verbose else 25,  # of the findings, and of other lists
        "columns": columns or sys.maxsize,
        "keep": _Painted(KEEP),
        "hang": _Painted(HANG),
    }
    return without_log_commands(fit(_template(colour).render(shown), columns))


@cache
def _template(colour: bool) -> Template:
    def paint(text: str, style: str) -> str:
        return _Painted(f"\x1b[{_STYLES[style]}m{printable(text)}\x1b[0m") if colour else text

    return load_template("report.txt.j2", _escaped, paint=paint, shell_line=shell_line)


def _escaped(value: object) -> str:
    return value if isinstance(value, _Painted) else printable(str(value))
