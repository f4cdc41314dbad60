"""Judges whether a report's files, taken together, cover Apple Silicon."""

from collections.abc import Collection
from dataclasses import replace

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._policy.findings import Ruling, rule_on
from mac_artifact_check._rules.missing_artifact import NO_PLATFORM_PACKAGE
from mac_artifact_check._rules.releases.coverage import check_release
from mac_artifact_check._rules.releases.installable import check_installable
from mac_artifact_check._settings import Settings

# A merge recognises this in stored reports, so its words must stay as they are.
NOTHING_FOR_MAC = NotChecked("", "No file that was given is meant for Apple Silicon.")
NO_ARTIFACT = NotChecked(
    "",
    "None of the files is a package, archive, disk image or binary. Check the path, or pass "
    "`--partial` if this job may have built nothing.",
    fatal=True,
)


def coverage_rulings(
    report: Report, recheck: Collection[str] = (), *, oldest_is_stated: bool = False
) -> list[Ruling]:
    """What the report's files lack as a whole. It needs only the report, so a merge can use it."""
    report = replace(report, artifacts=tuple(a for a in report.artifacts if not a.dependency))
    faults = list(check_release(report, mistagged_in(report), recheck))
    if not report.partial:
        # A report records only its gate, which shows a stated minimum by not being the default.
        oldest_is_stated |= report.gate != Settings(max_macos=report.gate.last).gate()
        faults += check_installable(report, oldest_is_stated=oldest_is_stated)
    return rule_on(faults, Settings())


def with_coverage(assessment: Assessment, settings: Settings) -> Assessment:
    """Add the findings about coverage. They replace an npm parent's warning about the same gap."""
    report, kept = assessment.report, assessment.rulings
    found = coverage_rulings(report, oldest_is_stated=bool(settings.min_macos))
    children = {a.name for a in report.artifacts if ecosystem_of(a).lists_platform_packages}
    if any(children.intersection(ruling.finding.paths) for ruling in found):
        kept = tuple(each for each in kept if each.faults[0].cause != NO_PLATFORM_PACKAGE)
    return assessment.with_rulings((*kept, *found))


def mistagged_in(report: Report) -> set[str]:
    """The ids of the artifacts that are meant for Apple Silicon, and that no installer picks."""
    findings = (*report.findings, *(each.finding for each in report.ignored))
    return {f.artifact for f in findings if f.rule == "bad-tag" and f.severity == "error"}
