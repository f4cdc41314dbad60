"""Judges coverage again over only some of a report's files, such as those in a draft release."""

from collections.abc import Collection
from dataclasses import replace

from mac_artifact_check._model import Finding, Report
from mac_artifact_check._pipeline.coverage import coverage_rulings


def failures_among(report: Report, sha256s: Collection[str]) -> list[Finding]:
    """The gaps in coverage and `--expect` that would fail a check of these files alone."""
    given = [artifact for artifact in report.artifacts if artifact.sha256 in sha256s]
    names = {artifact.name for artifact in given}
    kept = tuple(a for a in report.artifacts if a.sha256 in sha256s or a.carrier in names)
    if len(kept) == len(report.artifacts):
        return []  # the report's own verdict covers it
    findings = (ruling.finding for ruling in coverage_rulings(replace(report, artifacts=kept)))
    failing = ("error", "warning") if report.strict else ("error",)
    return [each for each in findings if each.severity in failing and not _is_waived(each, report)]


def _is_waived(finding: Finding, report: Report) -> bool:
    return finding.rule in report.ignored_rules or any(
        ignored.fingerprint == finding.fingerprint and set(finding.paths) <= set(ignored.paths)
        for ignored, _ in report.ignored
    )
