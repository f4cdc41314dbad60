"""The table of artifact × macOS version: what is predicted, and what a Mac showed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from mac_artifact_check._model import Artifact, Finding, NotChecked, Report, Run
from mac_artifact_check._report.coverage import natural
from mac_artifact_check._report.verdict import is_unopened
from mac_artifact_check._versions import ERAS, FIRST_ARM64, MacOS, MacOSRange

State = Literal["fail", "warn", "ignored", "partly", "ok", "unchecked", "n/a"]
Evidence = Literal["predicted", "confirmed", "disagrees"]

MEANINGS: dict[State, str] = {
    "fail": "fails",
    "warn": "has warnings",
    "ignored": "has an ignored error",
    "partly": "no fault found, but part of it was not checked",
    "ok": "no fault found",
    "unchecked": "no native code in it was checked",
    "n/a": "the artifact itself asks for a newer macOS",
}


class Cell(NamedTuple):
    state: State  # where a run disagrees with the prediction, what the run showed
    evidence: Evidence = "predicted"


class Row(NamedTuple):
    artifact: Artifact
    cells: tuple[Cell, ...]
    disagreements: tuple[str, ...]
    others: int = 0  # how many more artifacts that pass alike it stands for


def _heading(era: MacOSRange) -> str:
    if era.first.minor:
        return f"{era.first}+"
    last = str(era.last)
    return f"{era.first}-{last}" if "." in last else last


def headings(report: Report) -> list[str]:
    """The column titles. A version that does not count toward the verdict is in parentheses."""
    return [_heading(era) if era.intersect(report.gate) else f"({_heading(era)})" for era in ERAS]


def rows(report: Report) -> list[Row]:
    """A row for each artifact that was not skipped, the worst first."""
    subjects: dict[str, _ArtifactResults] = defaultdict(lambda: _ArtifactResults([], [], []))
    for finding in report.findings:
        subjects[finding.artifact].findings.append(finding)
    for finding, _ in report.ignored:
        subjects[finding.artifact].ignored.append(finding)
    for gap in report.not_checked:
        subjects[gap.artifact].gaps.append(gap)
    table = [subjects[a.id].row(a) for a in report.artifacts if not a.skipped]
    order = ["fail", "unchecked", "warn"]
    table.sort(key=lambda row: natural(row.artifact.id))
    return sorted(table, key=lambda row: [all(c.state != s for c in row.cells) for s in order])


def folded(table: Sequence[Row]) -> list[Row]:
    """The table with a single row in place of three or more that pass in the same way."""
    alike: dict[object, list[Row]] = defaultdict(list)
    for row in table:
        passes = all(cell.state in ("ok", "partly", "n/a") for cell in row.cells)
        alike[row.cells if passes and not row.disagreements else row.artifact.id].append(row)
    return [
        row
        for same in alike.values()
        for row in ([same[0]._replace(others=len(same) - 1)] if same[2:] else same)
    ]


class _ArtifactResults(NamedTuple):
    """What the report holds about one artifact."""

    findings: list[Finding]
    ignored: list[Finding]
    gaps: list[NotChecked]

    def row(self, artifact: Artifact) -> Row:
        runs = [
            (run.macos, run, self._seen(artifact, run.macos, run))
            for run in artifact.runs
            if run.macos and run.outcome != "not-run"
        ]
        cells = tuple(
            self._cell(artifact, era, [seen for version, _, seen in runs if era.covers(version)])
            for era in ERAS
        )
        disagreements = tuple(
            f"predicted to load, but failed on {run.host}"
            if seen.state == "fail"
            else f"predicted to fail, but loaded on {run.host}"
            for _, run, seen in runs
            if seen.evidence == "disagrees"
        )
        return Row(artifact, cells, disagreements)

    def _cell(self, artifact: Artifact, era: MacOSRange, seen: Sequence[Cell]) -> Cell:
        span = era.intersect(MacOSRange(artifact.claimed_macos or FIRST_ARM64))
        predicted = self._predicted(artifact, span) if span else "n/a"
        if not seen:
            return Cell(predicted)
        worst = min(seen, key=lambda cell: (cell.state != "fail", cell.evidence != "disagrees"))
        # A pass on 14.7 says nothing of a fault that is predicted for 14.0 alone.
        return Cell("fail") if predicted == "fail" and worst == ("ok", "confirmed") else worst

    def _predicted(self, artifact: Artifact, span: MacOSRange) -> State:
        severities = {f.severity for f in _during(self.findings, span) if f.evidence != "observed"}
        if "error" in severities:
            return "fail"
        if any(gap.fatal for gap in self.gaps) or any(map(is_unopened, self.findings)):
            return "unchecked"
        if "warning" in severities:
            return "warn"
        if any(finding.severity == "error" for finding in _during(self.ignored, span)):
            return "ignored"
        if self.gaps:
            return "partly" if artifact.arm64_files else "unchecked"
        return "ok"

    def _seen(self, artifact: Artifact, version: MacOS, run: Run) -> Cell:
        span = MacOSRange(version, version)
        predicted = self._predicted(artifact, span)
        findings = _during(self.findings, span)
        if run.outcome == "failed":
            foreseen = predicted in ("fail", "ignored", "unchecked")
            agrees = foreseen or any(finding.evidence == "confirmed" for finding in findings)
            return Cell("fail", "confirmed" if agrees else "disagrees")
        if predicted == "fail":
            return Cell("ok", "disagrees")
        if any(gap.fatal for gap in self.gaps):
            return Cell("unchecked")
        warned = any(finding.severity == "warning" for finding in findings)
        return Cell("warn" if warned else "ok", "confirmed")


def _during(findings: Sequence[Finding], span: MacOSRange) -> list[Finding]:
    return [f for f in findings if any(span.intersect(part) for part in f.macos)]
