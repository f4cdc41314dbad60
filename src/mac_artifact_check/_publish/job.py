"""What a step tells the runner: outputs, the job summary and annotations."""

import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from mac_artifact_check._model import Finding, Report
from mac_artifact_check._project import Location
from mac_artifact_check._report.escape import log_safe
from mac_artifact_check._report.groups import same_faults
from mac_artifact_check._report.packages import dependencies_in
from mac_artifact_check._report.verdict import gap_line
from mac_artifact_check._text import count, printable

SUMMARY_BYTES = 1_048_576  # one more, and the runner drops the whole summary
_ANNOTATIONS_PER_LEVEL = 8  # the runner shows ten; the rest are kept for the action's own messages
_MESSAGE_LENGTH = 4000


def set_outputs(outputs: Mapping[str, object]) -> None:
    end = secrets.token_hex(16)
    _append("GITHUB_OUTPUT", "".join(f"{k}<<{end}\n{v}\n{end}\n" for k, v in outputs.items()))


def write_summary(report: Report, links: Sequence[tuple[str, str]] = ()) -> None:
    from mac_artifact_check._report.markdown import render_markdown

    _append("GITHUB_STEP_SUMMARY", render_markdown(report, max_bytes=SUMMARY_BYTES, links=links))


def annotate(
    level: str, message: str, title: str = "mac-artifact-check", at: Location | None = None
) -> None:
    properties = {"title": title, **({"file": at.file, "line": at.line} if at and at.line else {})}
    listed = ",".join(
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    print(f"::{level} {listed}::{_escape(message[:_MESSAGE_LENGTH])}", flush=True)


def annotate_report(report: Report) -> None:
    """One annotation for each fault, however many artifacts have it."""
    lines = {artifact: each.location for artifact, each in dependencies_in(report).items()}
    notes: dict[str, list[tuple[str, str, Location | None]]] = {"error": [], "warning": []}
    for gap in report.not_checked:
        if gap.fatal:
            notes["error"].append(
                (printable(gap_line(gap)), "Not checked", lines.get(gap.artifact))
            )
    for same in same_faults(report.findings, report.artifacts):
        is_excused = report.only_new and all(each.history == "old" for each in same)
        if (first := same[0]).severity in notes:
            note = (_describe(same), first.rule, lines.get(first.artifact))
            notes["warning" if is_excused else first.severity].append(note)
    for level, listed in notes.items():
        if len(listed) > _ANNOTATIONS_PER_LEVEL:
            rest = count(len(listed) - _ANNOTATIONS_PER_LEVEL + 1, f"more {level}")
            listed[_ANNOTATIONS_PER_LEVEL - 1 :] = [(f"{rest}: see the job summary", "More", None)]
        for note in listed:
            annotate(level, *note)


def _describe(findings: Sequence[Finding]) -> str:
    first, others = findings[0], len({finding.artifact for finding in findings}) - 1
    where = (first.artifact or "the release") + (f" and {count(others, 'other')}" if others else "")
    headline = printable(f"{where}: {first.message}")
    return "\n".join(filter(None, [headline, first.severity_reason, first.fix]))


def _escape(text: str) -> str:
    return log_safe(text).replace("%", "%25").replace("\n", "%0A")


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
