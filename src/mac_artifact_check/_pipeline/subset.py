"""Judges coverage again over only some of a report's files, such as those in a draft release."""

from collections.abc import Collection
from dataclasses import replace

from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._model import Finding, Report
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
    return [f.message for f in findings if f.severity in failing and not _is_waived(f, report)]


def _is_waived(finding: Finding, report: Report) -> bool:
    return finding.rule in report.ignored_rules or any(
        ignored.fingerprint == finding.fingerprint and set(finding.paths) <= set(ignored.paths)
        for ignored, _ in report.ignored
    )
