"""What the text, Markdown and HTML templates are given."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from mac_artifact_check._model import Artifact, Report, Severity
from mac_artifact_check._project import UNCHANGED
from mac_artifact_check._report import matrix
from mac_artifact_check._report.coverage import coverage, natural
from mac_artifact_check._report.fix_hint import fix_command
from mac_artifact_check._report.packages import other_packages, package_rows
from mac_artifact_check._report.shown import ShownFinding, gather
from mac_artifact_check._report.signing import signing_lines
from mac_artifact_check._report.verdict import (
    checked_artifacts,
    gap_line,
    only_run,
    verdict_summary,
)

_MOST_TOOLCHAINS = 3  # of one artifact


class Shared(NamedTuple):
    """A sentence, and the artifacts of which it is true."""

    text: str
    artifacts: list[str]


class View:
    """Everything that a template shows of one report, grouped and sorted."""

    def __init__(self, report: Report, *, verbose: bool = False) -> None:
        self.report = report
        self.summary = verdict_summary(report)
        # A pass that vouches for nothing is not shown in green.
        self.tone = (
            "warning"
            if report.verdict == "pass" and not checked_artifacts(report)
            else report.verdict
        )
        self.packages = package_rows(report)
        self.other_packages = other_packages(report, self.packages)
        # A project's packages have the table above in place of those that describe a release.
        release = replace(report, artifacts=tuple(a for a in report.artifacts if not a.dependency))
        self.headings, table = matrix.headings(report), matrix.rows(release)
        self.rows = table if verbose else matrix.folded(table)
        cells = {cell for row in self.rows for cell in row.cells}
        states = {cell.state for cell in cells}
        self.legend = {state: text for state, text in matrix.MEANINGS.items() if state in states}
        self.evidence = {cell.evidence for cell in cells}
        self.basis = (
            "These are predictions: nothing was run on a Mac."
            if self.evidence <= {"predicted"}
            else "These are predictions, unless marked as seen on a Mac."
        )
        if any(heading.startswith("(") for heading in self.headings):
            self.basis = f"Versions in parentheses do not count toward the verdict. {self.basis}"
        self.coverage = coverage(release.artifacts)

        in_order = sorted(report.findings, key=lambda finding: natural(finding.artifact))
        faults = gather(in_order, report.artifacts)
        self.errors = _of_severity(faults, "error")
        self.warnings = _of_severity(faults, "warning")
        self.notes = _of_severity(faults, "note")
        self.fix_command = fix_command(report.findings)
        self.mended = gather(finding for finding in report.mended if finding.severity != "note")
        history = Counter(fault.finding.history for fault in self.errors + self.warnings)
        self.since_baseline = (
            f"{history['new']} new, {history['old']} old, {len(self.mended)} mended"
        )
        if any(artifact.skip_reason == UNCHANGED for artifact in report.artifacts):
            self.since_baseline += ". Unchanged packages were not opened, and may have old errors."
        self.ignored = Counter((finding.rule, reason) for finding, reason in report.ignored)
        self.changes = _shared([(change.description, change.artifact) for change in report.changes])

        self.disagreements = _shared(
            [(text, row.artifact.id) for row in self.rows for text in row.disagreements]
        )
        self.toolchains = _toolchains(release, verbose)
        self.signing = _shared([(s, a.id) for a in release.artifacts for s in signing_lines(a)])
        self.runs = _shared(_runs(report))
        self.skipped = _skipped(release)
        self.unread = [gap_line(gap) for gap in report.not_checked if gap.fatal]
        self.gaps = _shared([(g.reason, g.artifact) for g in report.not_checked if not g.fatal])


def _of_severity(faults: list[ShownFinding], severity: Severity) -> list[ShownFinding]:
    return [fault for fault in faults if fault.finding.severity == severity]


def _toolchains(report: Report, verbose: bool) -> list[Shared]:
    """An entry for each set of linkers and SDKs. It lists no artifacts if all of them share it."""

    def tools(artifact: Artifact) -> str:
        shown = artifact.toolchains[: None if verbose else _MOST_TOOLCHAINS]
        more = len(artifact.toolchains) - len(shown)
        return "; ".join(shown) + (f"; and {more} more" if more else "")

    entries = _shared([(tools(a), a.id) for a in report.artifacts if a.toolchains])
    ids = [artifact.id for artifact in report.artifacts if not artifact.skipped]
    if len(entries) == 1 and entries[0].artifacts == ids:
        return [Shared(entries[0].text, [])]
    if not (short := _differences(ids)):
        return entries
    return [
        Shared(text, [", ".join(sorted((short.get(name, name) for name in names), key=natural))])
        for text, names in entries
    ]


def _differences(names: list[str]) -> dict[str, str]:
    """What tells one project's wheels apart, such as "cp312". Empty for any other files."""
    if not all(name.endswith(".whl") for name in names):
        return {}
    fields = [name.removesuffix(".whl").split("-") for name in names]
    if len({(each[0], len(each)) for each in fields}) > 1:
        return {}
    varying = [i for i, column in enumerate(zip(*fields, strict=True)) if len(set(column)) > 1]
    return {
        name: "-".join(dict.fromkeys(each[i] for i in varying))
        for name, each in zip(names, fields, strict=True)
    }


def _skipped(report: Report) -> list[Shared]:
    """The skipped files by reason. Other platforms' files share an entry: a table lists them."""
    skipped = [a for a in report.artifacts if a.skipped and not only_run(a)]
    foreign = {a.id for a in skipped if a.targets and not any(t.apple_silicon for t in a.targets)}
    together = foreign if len(foreign) > 1 else set()
    return _shared(
        [("for other platforms" if a.id in together else a.skip_reason, a.id) for a in skipped]
    )


def _runs(report: Report) -> list[tuple[str, str]]:
    return [
        (
            f"{run.outcome.replace('-', ' ')} on {run.host}"
            + ("" if run.macos or run.outcome == "not-run" else " (not an Apple Silicon Mac)")
            + (f": {run.detail}" if run.detail else ""),
            artifact.id,
        )
        for artifact in report.artifacts
        for run in artifact.runs
    ]


def _shared(pairs: list[tuple[str, str]]) -> list[Shared]:
    shared: dict[str, Shared] = {}
    for text, artifact in dict.fromkeys(pairs):
        entry = shared.setdefault(text, Shared(text, []))
        if artifact:
            entry.artifacts.append(artifact)
    return list(shared.values())
