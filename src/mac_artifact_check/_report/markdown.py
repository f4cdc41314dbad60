"""The report for a comment, release notes or a job summary, each of which has a size limit."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Template

from mac_artifact_check._model import Report
from mac_artifact_check._report import escape
from mac_artifact_check._report.templating import load_template
from mac_artifact_check._report.verdict import verdict_line
from mac_artifact_check._report.view import View

_ALL = sys.maxsize
_LONG_SCRIPT = 4000


class _Allowance(NamedTuple):
    """How much is shown. A command is shown whole or not at all."""

    left_out: tuple[str, ...] = ()
    background: bool = True  # notes and the coverage table
    full_warnings: int = 100
    full_errors: int = 100
    lines: int = 500  # of each table and list
    script_length: int = _ALL
    text_length: int = 2000
    body: bool = True


def _budgets(view: View) -> Iterator[_Allowance]:
    budget = _Allowance()
    yield budget

    def shed(what: str, present: object, **smaller: Any) -> _Allowance:
        named = (what,) if present and what not in budget.left_out else ()
        return budget._replace(left_out=budget.left_out + named, **smaller)

    yield (
        budget := shed(
            "notes and the table of platforms", view.notes or view.coverage, background=False
        )
    )
    yield (budget := shed("the details of warnings", view.warnings, full_warnings=0))
    scripts = [f for f in view.errors if len("".join(f.finding.commands)) > _LONG_SCRIPT]
    yield (budget := shed("long scripts", scripts, script_length=_LONG_SCRIPT))
    yield (budget := shed("the ends of long lists", True, lines=100))
    for errors, lines, length in ((30, 50, 2000), (10, 30, 1000), (3, 10, 500), (1, 5, 300)):
        smaller = {"full_errors": errors, "lines": lines, "text_length": length}
        yield (budget := shed("the details of later errors", view.errors[errors:], **smaller))
    yield shed("the details of the first error", view.errors, full_errors=0, lines=3)
    if view.errors:
        yield _Allowance(("all but the first errors",), body=False, lines=3, text_length=200)
    yield _Allowance(("all but the verdict",), body=False, lines=0)


def render_markdown(
    report: Report,
    *,
    max_bytes: int | None = None,
    links: Sequence[tuple[str, str]] = (),
    folded_pass: bool = False,
) -> str:
    """The fullest rendering that fits `max_bytes` of UTF-8. `links` are (label, URL) pairs."""
    view = View(report)
    shown = vars(view) | {
        "links": [_link(label, url) for label, url in links],
        "folded": folded_pass and report.verdict == "pass",
    }
    for budget in _budgets(view):
        text = escape.without_log_commands(_template().render(shown, budget=budget))
        if max_bytes is None or len(text.encode()) <= max_bytes:
            return text
    return verdict_line(report)[: max(max_bytes or 0, 0)]  # ASCII, with no markup to break


def _link(label: str, url: str) -> str:
    if not url.startswith(("https://", "http://")):
        return f"{escape.markdown_text(label)}: {escape.markdown_code(url)}"
    target = quote(url, safe="%/:?#&=@+,;", errors="replace")
    return f"[{escape.markdown_text(label)}]({target})"


@cache
def _template() -> Template:
    return load_template(
        "report.md.j2",
        text=escape.markdown_text,
        code=escape.markdown_code,
        cell=escape.markdown_cell,
        block=escape.markdown_block,
        script=escape.markdown_commands,
    )
