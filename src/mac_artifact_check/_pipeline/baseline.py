"""Finds the baseline, judges it without running it, and marks the report with what differs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import SourceError, UsageError
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._gaps import Unchecked
from mac_artifact_check._model import Artifact, Change, Finding, NotChecked
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.coverage import mistagged_in, with_coverage
from mac_artifact_check._pipeline.earned import with_unjudged
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake, take_in
from mac_artifact_check._pipeline.judge import judge
from mac_artifact_check._policy.findings import Ruling, rule_on
from mac_artifact_check._policy.history import Sightings, gone, with_history
from mac_artifact_check._rules.releases.comparison import Comparison, JudgedRelease
from mac_artifact_check._rules.releases.hollow import NO_PROGRAM
from mac_artifact_check._rules.releases.products import (
    build_name,
    natives_of,
    pair_products,
    product_of,
)
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.specs import previous, published_before

_UNFOLLOWED = (Unchecked.LOADER_NOT_UNDERSTOOD, Unchecked.NO_LOADER)


def compare(
    new: Assessment, inputs: Intake, beside: Intake, settings: Settings, context: Context
) -> Assessment:
    gaps: list[NotChecked] = []
    specs, named = [settings.baseline or ""], (settings.baseline or "").strip().lower()
    if named == "previous":
        specs, notes = _previous(inputs, settings, gaps)
        new = new._replace(report=replace(new.report, notices=(*new.report.notices, *notes)))
    earlier = take_in(specs, settings, context)
    shown = ", ".join(map(display, specs))
    if stored := _stored(earlier, shown):
        return with_history_by_product(new, stored, shown).with_gaps(gaps)
    # A broken file in the last release must not block the one that mends it.
    useless = named != "previous" and not any(file.readable for file in earlier.files)
    gaps += [_of_baseline(gap, fatal=True) for gap in earlier.unfetched]
    gaps += [_of_baseline(gap, fatal=useless) for gap in earlier.unopened]
    if any(file.readable for file in earlier.files):
        old = judge(earlier, beside, replace(settings, expect=()), context)
        old = with_coverage(with_unjudged(old, earlier, settings, context), settings)
        gaps += [_of_baseline(gap, fatal=False) for gap in old.report.not_checked if gap.fatal]
        whole = not (settings.partial or inputs.failures)
        comparison = Comparison(_release(old, earlier), _release(new, inputs), whole=whole)
        if inputs.judged and not comparison.pairs:
            gaps.append(NotChecked("", f"Regressions: nothing in {shown} matches these files."))
        new = _with_history(_with_differences(new, comparison, settings), old, comparison, whole)
        new = new._replace(report=replace(new.report, baseline=shown))
    return new.with_gaps(gaps)


def earlier_findings(spec: str, settings: Settings, context: Context) -> Assessment:
    """What a stored report says, or else what is wrong with the artifacts that the spec names."""
    earlier = take_in([spec], settings, context)
    for failure in earlier.unfetched:
        raise SourceError(failure.reason)
    return _stored(earlier, display(spec)) or judge(earlier, Intake(), settings, context)


def with_history_by_product(new: Assessment, old: Assessment, shown: str) -> Assessment:
    """Marks findings as new or old without the baseline's files, so it finds no regressions."""
    artifacts = (old.report.artifacts, new.report.artifacts)
    pairs = [
        (earlier, later)
        for earlier, later in pair_products(*artifacts)
        if not later[0].dependency or product_of(earlier[0]) == product_of(later[0])
    ]
    before, now = _sightings(old, new, pairs)
    unfinished = _unjudged(new)
    checked_again = {
        artifact.id
        for earlier, later in pairs
        for artifact in earlier
        if any(not each.skipped and each.id not in unfinished for each in later)
    }
    mended = tuple(f for f in gone(old.rulings, now, before) if f.artifact in checked_again)
    new = new._replace(report=replace(new.report, mended=mended, baseline=shown))
    return new.with_rulings(with_history(ruling, now, before) for ruling in new.rulings)


def _unjudged(new: Assessment) -> set[str]:
    """The artifacts in which no code was judged, so that they show nothing to be mended."""
    faults = (fault for ruling in new.rulings for fault in ruling.faults)
    empty = {f.artifact for f in faults if f.rule == "not-opened" or f.cause == NO_PROGRAM}
    return empty | {gap.artifact for gap in new.report.not_checked if gap.fatal}


def _stored(earlier: Intake, shown: str) -> Assessment | None:
    """The findings of a baseline that is JSON and holds no artifact."""
    files = [file.package.origin for file in earlier.files if file.id.lower().endswith(".json")]
    if not files or earlier.judged:
        return None
    from mac_artifact_check._pipeline.merge import merge
    from mac_artifact_check._report.stored import load_report

    try:
        report = merge([load_report(file.path) for file in files])
    except UsageError as failure:
        if len(files) < len(earlier.files):
            return None  # a release with no Mac files, and some JSON among its assets
        raise SourceError(f"the baseline {shown} cannot be used: {failure}") from None
    findings = (*report.findings, *(each.finding for each in report.ignored))
    return Assessment(report, tuple(map(Ruling, findings)), {})


def _sightings(
    old: Assessment, new: Assessment, pairs: Sequence[tuple[list[Artifact], list[Artifact]]]
) -> tuple[Sightings, Sightings]:
    old_products = {each.id: n for n, (earlier, _) in enumerate(pairs) for each in earlier}
    new_products = {each.id: n for n, (_, later) in enumerate(pairs) for each in later}
    return (
        Sightings(old.rulings, lambda artifact: old_products.get(artifact, "dropped")),
        Sightings(new.rulings, lambda artifact: new_products.get(artifact, "added")),
    )


def _of_baseline(gap: NotChecked, *, fatal: bool) -> NotChecked:
    """Not under its own name, which a file of the release that is checked may share."""
    return NotChecked("", f"the baseline {gap.artifact}: {gap.reason}", fatal)


def _release(assessment: Assessment, intake: Intake) -> JudgedRelease:
    misses: dict[str, list[Fault[Any]]] = defaultdict(list)
    unfollowed: dict[str, list[str]] = defaultdict(list)
    for finding, faults in assessment.rulings:
        if finding.rule == "loader-path":
            misses[finding.artifact] += faults
    for artifact, plan in assessment.plans.items():
        unfollowed[artifact] += [
            n for gap in plan.gaps if gap.kind in _UNFOLLOWED for n in gap.names
        ]
    natives = {file.id: natives_of(file.package) for file in intake.judged}
    report = assessment.report
    return JudgedRelease(report.artifacts, mistagged_in(report), natives, misses, unfollowed)


def _with_differences(new: Assessment, comparison: Comparison, settings: Settings) -> Assessment:
    differences = list(comparison.differences())
    changes = dict.fromkeys(each for each in differences if isinstance(each, Change))
    regressions = rule_on((each for each in differences if not isinstance(each, Change)), settings)
    new = new._replace(report=replace(new.report, changes=tuple(changes)))
    # A lost build is one finding. If regressions may be ignored, its plain absence has to stay.
    told = () if any(each.rule == "regression" for each in settings.ignore) else regressions
    lost = {build for ruling in told for fault in ruling.faults for build in fault.builds}
    kept = (r for r in new.rulings if not all(f.builds and lost >= set(f.builds) for f in r.faults))
    return new.with_rulings((*kept, *regressions))


def _with_history(
    new: Assessment, old: Assessment, comparison: Comparison, whole: bool
) -> Assessment:
    before, now = _sightings(old, new, comparison.pairs)
    unfinished = _unjudged(new)
    successors = comparison.successors()
    carried_on = {artifact.name for earlier, _ in comparison.pairs for artifact in earlier}

    def was_checked_again(finding: Finding) -> bool:
        """A fault is not mended by leaving its artifact out."""
        if finding.artifact:
            later = successors.get(finding.artifact, [])
            return bool(later) and unfinished.isdisjoint(later)
        return whole and bool(carried_on.intersection(finding.paths or carried_on))

    # A missing build is not mended by dropping that Python on every platform.
    shipped = {build_name(a, target.runtime) for a in new.report.artifacts for target in a.targets}
    still_made = (
        ruling
        for ruling in old.rulings
        if not all(fault.builds and shipped.isdisjoint(fault.builds) for fault in ruling.faults)
    )
    mended = tuple(filter(was_checked_again, gone(still_made, now, before)))
    new = new._replace(report=replace(new.report, mended=mended))
    return new.with_rulings(with_history(ruling, now, before) for ruling in new.rulings)


def _previous(
    inputs: Intake, settings: Settings, gaps: list[NotChecked]
) -> tuple[list[str], list[str]]:
    """The specs of the earlier releases, and a note for each input that has none."""
    found: dict[str, str | None] = {}
    for spec in dict.fromkeys(file.spec for file in inputs.files):
        packages = [file.package for file in inputs.files if file.spec == spec]
        with contained(f"the release before {display(spec)}", gaps):
            if spec.strip().lower().startswith(("pkg:", "release:")):
                found[display(spec)] = previous(spec, settings, packages[0].claims.version)
                continue
            releases = dict.fromkeys(
                key for each in packages for key in ecosystem_of(each).coordinates(each)
            )
            for format, project, version, classifier in releases:
                name = " ".join(filter(None, (project, version, classifier)))
                if name not in found:
                    found[name] = published_before(format, project, version, classifier, settings)
            if not releases:
                found[display(spec)] = None
    notes = [
        f"No release before {name} was found to compare with; `--baseline SPEC` names one."
        for name, spec in found.items()
        if not spec
    ]
    return list(dict.fromkeys(filter(None, found.values()))), notes
