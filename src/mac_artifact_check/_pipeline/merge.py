"""Joins the reports of several jobs into one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from mac_artifact_check._model import SEVERITIES, Artifact, Finding, Report
from mac_artifact_check._pipeline.ignores import apply_ignores
from mac_artifact_check._rules import missing_artifact
from mac_artifact_check._settings import Ignore
from mac_artifact_check._versions import MacOSRange

_Item = TypeVar("_Item")
_EVIDENCE = ("predicted", "contradicted", "confirmed", "observed")  # weakest first


def merge(reports: Sequence[Report], *, partial: bool = False) -> Report:
    """The worst verdict stands, but for coverage, which is worked out again over the whole."""
    if len(reports) == 1:
        return reports[0]
    artifacts: dict[str, Artifact] = {}
    reports = [_add_artifacts(report, artifacts) for report in reports]
    ends = [report.gate.last for report in reports]
    merged = Report(
        artifacts=tuple(artifacts.values()),
        findings=_distinct(f for report in reports for f in report.findings if not _is_coverage(f)),
        not_checked=_joined(report.not_checked for report in reports),
        ignored=_joined(report.ignored for report in reports),
        notices=_joined(report.notices for report in reports),
        gate=MacOSRange(
            min(report.gate.first for report in reports),
            max(filter(None, ends)) if all(ends) else None,
        ),
        strict=any(report.strict for report in reports),
        partial=partial,
        expect=_joined(report.expect for report in reports),
        ignored_rules=_joined(report.ignored_rules for report in reports),
        config=", ".join(_joined([r.config] for r in reports if r.config)) or None,
        baseline=", ".join(_joined([r.baseline] for r in reports if r.baseline)) or None,
        mended=_distinct(finding for report in reports for finding in report.mended),
        changes=_joined(report.changes for report in reports),
    )
    recheck_jars = any(report.partial for report in reports)
    waived = {each.finding.fingerprint for each in merged.ignored}
    coverage = missing_artifact.check_release(merged, recheck_jars=recheck_jars)
    findings = [*merged.findings, *(f for f in coverage if f.fingerprint not in waived)]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    rule = missing_artifact.RULE.id
    everywhere = all(rule in report.ignored_rules for report in reports)
    return apply_ignores(replace(merged, findings=tuple(findings)), [Ignore(rule)] * everywhere)


def _is_coverage(finding: Finding) -> bool:
    return finding.rule == missing_artifact.RULE.id and not finding.artifact


def _joined(groups: Iterable[Iterable[_Item]]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Two jobs that checked one file found the same faults; keep the best evidence of each."""
    best: dict[Finding, Finding] = {}
    for finding in findings:
        key = replace(finding, evidence="predicted", details=(), history=None)
        rivals = (best.get(key, finding), finding)
        best[key] = max(rivals, key=lambda each: _EVIDENCE.index(each.evidence))
    return tuple(best.values())


def _add_artifacts(report: Report, known: dict[str, Artifact]) -> Report:
    """Add the report's files to `known`, under a new id where another file has the old one."""
    ids = {}
    for artifact in report.artifacts:
        new_id = artifact.id
        if (twin := known.get(new_id)) and len({twin.sha256, artifact.sha256} - {None}) > 1:
            new_id = f"{artifact.name}#{(artifact.sha256 or '')[:8]}"
        twin = known.get(new_id, artifact)
        fuller = artifact if twin.skipped and not artifact.skipped else twin
        known[new_id] = replace(fuller, id=new_id, runs=_joined([twin.runs, artifact.runs]))
        ids[artifact.id] = new_id

    def moved(finding: Finding) -> Finding:
        return replace(finding, artifact=ids.get(finding.artifact, finding.artifact))

    return replace(
        report,
        findings=tuple(map(moved, report.findings)),
        ignored=tuple(each._replace(finding=moved(each.finding)) for each in report.ignored),
        not_checked=tuple(
            gap._replace(artifact=ids.get(gap.artifact, gap.artifact)) for gap in report.not_checked
        ),
    )
