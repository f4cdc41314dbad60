"""Judges coverage again over only some of a report's files, such as those in a draft release."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._model import Artifact, Finding, Report
from mac_artifact_check._pipeline.coverage import coverage_rulings


def failures_among(report: Report, sha256s: Collection[str]) -> list[str]:
    """Why a check of these files alone would not pass: what they lack in coverage or `--expect`."""
    given = [artifact for artifact in report.artifacts if artifact.sha256 in sha256s]
    names = {artifact.name for artifact in given}
    kept = tuple(a for a in report.artifacts if a.sha256 in sha256s or a.carrier in names)
    if len(kept) == len(report.artifacts):
        return []  # the report's own verdict covers it
    if all(map(is_side_file, kept)):
        return ["none of its files is a package, archive, disk image or binary"]
    findings = (ruling.finding for ruling in coverage_rulings(replace(report, artifacts=kept)))
    failing = ("error", "warning") if report.strict else ("error",)
    failures = [f.message for f in findings if f.severity in failing and not _is_waived(f, report)]
    if failures or "missing-artifact" in report.ignored_rules:
        return failures
    return [f"it lacks {wheel.name}" for wheel in _lost_wheels(report.artifacts, kept)]


def _lost_wheels(checked: Sequence[Artifact], kept: Sequence[Artifact]) -> Iterator[Artifact]:
    """The Apple Silicon wheels of the kept projects, for a Python that no kept wheel serves.

    Coverage misses these when no other platform's wheel is there to show the gap.
    """
    projects = {artifact.project for artifact in kept}
    served = {(a.project, t.runtime) for a in kept for t in a.targets if t.apple_silicon}
    for wheel in checked:
        if ecosystem_of(wheel).built_per_python and wheel.project in projects:
            pythons = (target.runtime for target in wheel.targets if target.apple_silicon)
            if any((wheel.project, python) not in served for python in pythons):
                yield wheel


def _is_waived(finding: Finding, report: Report) -> bool:
    return finding.rule in report.ignored_rules or any(
        ignored.fingerprint == finding.fingerprint and set(finding.paths) <= set(ignored.paths)
        for ignored, _ in report.ignored
    )
