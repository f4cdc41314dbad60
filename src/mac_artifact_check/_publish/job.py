"""What a step tells the runner: outputs, the job summary and annotations."""

import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from mac_artifact_check._model import Finding, Report
from mac_artifact_check._report.escape import log_safe
from mac_artifact_check._report.shown import same_faults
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


def annotate(level: str, message: str, title: str = "mac-artifact-check") -> None:
    title = _escape(title).replace(":", "%3A").replace(",", "%2C")
    print(f"::{level} title={title}::{_escape(message[:_MESSAGE_LENGTH])}", flush=True)


def annotate_report(report: Report) -> None:
    """One annotation for each fault, however many artifacts have it."""
    unread = [(printable(gap_line(gap)), "Not checked") for gap in report.not_checked if gap.fatal]
    faults = same_faults(report.findings, report.artifacts)
    for level, notes in (("error", unread), ("warning", [])):
        notes += [(_describe(same), same[0].rule) for same in faults if same[0].severity == level]
        if len(notes) > _ANNOTATIONS_PER_LEVEL:
            rest = count(len(notes) - _ANNOTATIONS_PER_LEVEL + 1, f"more {level}")
            notes[_ANNOTATIONS_PER_LEVEL - 1 :] = [(f"{rest}: see the job summary", "More")]
        for message, title in notes:
            annotate(level, message, title)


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
