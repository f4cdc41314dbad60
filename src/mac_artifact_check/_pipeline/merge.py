"""Joins the reports of several jobs into one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._model import SEVERITIES, Artifact, Finding, Report
from mac_artifact_check._pipeline.coverage import NO_ARTIFACT, NOTHING_FOR_MAC, coverage_rulings
from mac_artifact_check._policy.findings import rule_on
from mac_artifact_check._policy.ignores import apply_ignores
from mac_artifact_check._rules.releases.hollow import hollow_across_jobs
from mac_artifact_check._settings import Ignore, Settings
from mac_artifact_check._text import without_versions
from mac_artifact_check._versions import MacOSRange

_Item = TypeVar("_Item")
_COVERAGE_RULES = ("missing-artifact", "min-os")
_EVIDENCE = ("predicted", "contradicted", "confirmed", "observed")  # weakest first


def merge(reports: Sequence[Report], *, partial: bool = False) -> Report:
    """Return one report for them all. A single report is left as it is."""
    if len(reports) == 1:
        return replace(reports[0], partial=partial or reports[0].partial)
    return judge_together(reports, partial=partial)


def judge_together(reports: Sequence[Report], *, partial: bool) -> Report:
    """Join the reports, and work out coverage and `--expect` again over all of their files.

    The worst verdict stands, unless it came from a gap in coverage that another job fills.
    """
    artifacts: dict[str, Artifact] = {}
    reports = [_add_artifacts(report, artifacts) for report in reports]
    merged = _join(reports, tuple(artifacts.values()))
    kept = [finding for report in reports for finding in _standing(report, merged)]
    hollow = [finding for report in reports for finding in _hollow(report, merged)]
    findings = _distinct([*_revised(kept, hollow), *_coverage(reports, merged, partial)])
    present = {mark for finding in findings for mark in _marks(finding)}
    built_nothing = all(r.partial for r in reports) and all(map(is_side_file, merged.artifacts))
    merged = replace(
        merged,
        not_checked=_joined([merged.not_checked, [NO_ARTIFACT] * (built_nothing and not partial)]),
        findings=tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))),
        mended=tuple(finding for finding in merged.mended if present.isdisjoint(_marks(finding))),
        partial=partial,
    )
    waived = (rule for rule in _COVERAGE_RULES if all(rule in r.ignored_rules for r in reports))
    return apply_ignores(merged, [Ignore(rule) for rule in waived])


def _join(reports: Sequence[Report], artifacts: tuple[Artifact, ...]) -> Report:
    ends = [report.gate.last for report in reports]
    # What one job found idle or absent, another may have used or supplied.
    stale = _joined(report.stale_settings for report in reports)
    in_use = {each for each in stale if any(each not in r.stale_settings for r in reports)}
    notices = [each for each in _joined(r.notices for r in reports) if each not in in_use]
    gaps = _joined(report.not_checked for report in reports)
    for_mac = any(not artifact.skipped for artifact in artifacts)
    return Report(
        artifacts=artifacts,
        findings=_joined(report.findings for report in reports),
        not_checked=tuple(gap for gap in gaps if not (for_mac and gap == NOTHING_FOR_MAC)),
        ignored=_joined(report.ignored for report in reports),
        notices=tuple(notices),
        stale_settings=tuple(each for each in stale if each not in in_use),
        gate=MacOSRange(
            min(report.gate.first for report in reports),
            max(filter(None, ends)) if all(ends) else None,
        ),
        strict=any(report.strict for report in reports),
        only_new=any(report.only_new for report in reports)
        and all(report.only_new for report in reports if report.old_errors),
        expect=_joined(report.expect for report in reports),
        ignored_rules=_joined(report.ignored_rules for report in reports),
        config=", ".join(_joined([r.config] for r in reports if r.config)) or None,
        baseline=", ".join(_joined([r.baseline] for r in reports if r.baseline)) or None,
        mended=_distinct(finding for report in reports for finding in report.mended),
        changes=_joined(report.changes for report in reports),
        repairs=_joined(report.repairs for report in reports),
    )


def _standing(report: Report, merged: Report) -> Iterator[Finding]:
    """All but the gaps in coverage that follow from its own files, if other jobs add to those."""
    grown = len(merged.artifacts) > len(report.artifacts)
    redone = {finding.fingerprint for finding in _gaps_in(report)} if grown else set()
    return (f for f in report.findings if not (_is_coverage(f) and f.fingerprint in redone))


def _hollow(report: Report, merged: Report) -> list[Finding]:
    """The findings for its files that hold no program, given what other jobs' files hold."""
    own = {artifact.sha256 for artifact in report.artifacts}
    ignored = {
        each.finding.artifact for each in report.ignored if each.finding.rule in _COVERAGE_RULES
    }
    ours = [each for each in merged.artifacts if each.sha256 in own and each.id not in ignored]
    faults = hollow_across_jobs(ours, [each for each in merged.artifacts if each.sha256 not in own])
    return [ruling.finding for ruling in rule_on(faults, Settings())]


def _revised(findings: Sequence[Finding], later: Sequence[Finding]) -> list[Finding]:
    """The findings, with a later one in the place of any warning about the same fault."""
    earlier = {(each.artifact, each.fingerprint) for each in findings}
    again = {(each.artifact, each.fingerprint): each for each in later}
    kept = (
        f for f in findings if f.severity == "error" or (f.artifact, f.fingerprint) not in again
    )
    return [*kept, *(f for key, f in again.items() if f.severity != "note" or key in earlier)]


def _coverage(reports: Sequence[Report], merged: Report, partial: bool) -> Iterator[Finding]:
    stored = {f.fingerprint: f for f in merged.findings if _is_coverage(f)}
    waived = {_identity(each.finding) for each in merged.ignored if _is_coverage(each.finding)}
    # What a report left out of its own gaps, it told as a regression.
    regressed = (r for r in reports if any(f.rule == "regression" for f in r.findings))
    waived |= {_identity(gap) for report in regressed for gap in _gaps_in(report)}
    judged_whole = {a.sha256 for report in reports if not report.partial for a in report.artifacts}
    recheck = {a.id for a in merged.artifacts if a.sha256 not in judged_whole}
    expected = set(_gaps_in(replace(merged, partial=True)))
    for finding in _gaps_in(merged, recheck):
        if earlier := stored.get(finding.fingerprint):
            yield replace(finding, history=earlier.history)
        elif _identity(finding) not in waived and (finding in expected or not partial):
            yield finding


def _gaps_in(report: Report, recheck: Collection[str] = ()) -> list[Finding]:
    return [ruling.finding for ruling in coverage_rulings(report, recheck)]


def _marks(finding: Finding) -> set[tuple[str, str]]:
    return {(finding.fingerprint, without_versions(path)) for path in finding.paths or [""]}


def _identity(finding: Finding) -> tuple[str, frozenset[str]]:
    return finding.fingerprint, frozenset(finding.paths)


def _is_coverage(finding: Finding) -> bool:
    return finding.rule in _COVERAGE_RULES and not finding.artifact


def _joined(groups: Iterable[Iterable[_Item]]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Two jobs that checked one file found the same faults; keep the best evidence of each."""
    best: dict[object, Finding] = {}
    for finding in findings:
        key = (finding.artifact, finding.severity, _identity(finding), finding.symbols)
        rivals = (best.get(key, finding), finding)
        best[key] = max(rivals, key=lambda each: _EVIDENCE.index(each.evidence))
    return tuple(best.values())


def _add_artifacts(report: Report, known: dict[str, Artifact]) -> Report:
    """Add the report's files to `known`, under a new id where another file has the old one."""
    ids = {}
    by_content = {(each.name, each.sha256): each.id for each in known.values()}
    for artifact in report.artifacts:
        name, sha256 = artifact.name, artifact.sha256 or ""
        by_path = artifact.id if artifact.id.endswith(f"/{name}") else name
        new_id = by_content.get((name, sha256), by_path)
        while sha256 and known.get(new_id, artifact).sha256 not in (sha256, None):
            new_id += f"#{sha256[:8]}"
        twin = known.get(new_id, artifact)
        fuller = max(twin, artifact, key=lambda a: (bool(a.sha256), not a.skipped, a.arm64_files))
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
        changes=tuple(c._replace(artifact=ids.get(c.artifact, c.artifact)) for c in report.changes),
        repairs=tuple(r._replace(artifact=ids.get(r.artifact, r.artifact)) for r in report.repairs),
    )
