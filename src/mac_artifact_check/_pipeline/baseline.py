"""Finds the baseline, judges it without running it, and marks the report with what differs."""

from collections.abc import Iterator
from dataclasses import replace

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.jar import POM_PROPERTIES
from mac_artifact_check._formats.jar_name import parse_name
from mac_artifact_check._formats.package import Package
from mac_artifact_check._model import Finding, NotChecked, Report
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake, take_in
from mac_artifact_check._pipeline.judge import Judgement
from mac_artifact_check._rules.comparison import Comparison, Release
from mac_artifact_check._rules.lineage import natives_of
from mac_artifact_check._rules.missing_artifact import with_release_findings
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.specs import previous, published_before


def compare(
    report: Report, inputs: Intake, beside: Intake, settings: Settings, context: Context
) -> Report:
    gaps: list[NotChecked] = []
    specs, named = [settings.baseline or ""], (settings.baseline or "").strip().lower()
    if named == "previous":
        specs, notes = _previous(inputs, settings, gaps)
        report = replace(report, notices=(*report.notices, *notes))
    earlier = take_in(specs, settings, context)
    shown = ", ".join(map(display, specs))
    # A broken file in the last release must not block the one that mends it.
    useless = named != "previous" and not any(file.readable for file in earlier.files)
    gaps += [_of_baseline(gap, fatal=True) for gap in earlier.unfetched]
    gaps += [_of_baseline(gap, fatal=useless) for gap in earlier.unopened]
    if any(file.readable for file in earlier.files):
        old = Judgement(earlier, beside, replace(settings, expect=()), context).report
        old = with_release_findings(old)
        gaps += [_of_baseline(gap, fatal=False) for gap in old.not_checked if gap.fatal]
        whole = not (settings.partial or inputs.failures)
        comparison = Comparison(_release(old, earlier), _release(report, inputs), whole=whole)
        if inputs.judged and not comparison.pairs:
            gaps.append(NotChecked("", f"Regressions: nothing in {shown} matches these files."))
        report = replace(_with_history(report, old, comparison, whole), baseline=shown)
    return replace(report, not_checked=(*report.not_checked, *gaps))


def _of_baseline(gap: NotChecked, *, fatal: bool) -> NotChecked:
    """Not under its own name, which a file of the release that is checked may share."""
    return NotChecked("", f"the baseline {gap.artifact}: {gap.reason}", fatal)


def _release(report: Report, intake: Intake) -> Release:
    return Release(report, {file.id: natives_of(file.package) for file in intake.judged})


def _with_history(report: Report, old: Report, comparison: Comparison, whole: bool) -> Report:
    before = {finding.fingerprint for finding in old.findings}
    now = {finding.fingerprint for finding in report.findings}
    unfinished = {gap.artifact for gap in report.not_checked if gap.fatal}

    def marked(finding: Finding) -> Finding:
        if finding.evidence == "observed":  # the baseline was not run, so there is no telling
            return finding
        return replace(finding, history="old" if finding.fingerprint in before else "new")

    def is_mended(finding: Finding) -> bool:
        """A fault is not mended by leaving its artifact out."""
        if finding.severity == "note" or finding.fingerprint in now:
            return False
        if not finding.artifact:
            return whole and any(
                artifact.name in finding.paths or not finding.paths
                for earlier, _ in comparison.pairs
                for artifact in earlier
            )
        successors = comparison.successors.get(finding.artifact, [])
        return bool(successors) and unfinished.isdisjoint(successors)

    return replace(
        report,
        findings=(*map(marked, report.findings), *comparison.findings),
        mended=tuple(filter(is_mended, old.findings)),
        changes=tuple(dict.fromkeys(comparison.changes)),
    )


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
            releases = dict.fromkeys(key for each in packages for key in _coordinates(each))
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


def _coordinates(package: Package) -> Iterator[tuple[str, str, str, str]]:
    """Its format, project, version and classifier, as a registry knows them."""
    project, version = package.claims.project, package.claims.version
    if package.format in ("wheel", "conda") and project:
        yield package.format, project, version, ""
    elif package.format == "npm" and package.files:
        from mac_artifact_check._rules.requirements import name_of

        yield "npm", name_of(package), version, ""
    elif package.format == "jar" and not package.skip_reason:
        poms = filter(None, map(POM_PROPERTIES.fullmatch, package.files))
        own = (
            f"{p[1]}:{p[2]}" for p in poms if package.origin.name.startswith(f"{p[2]}-{version}")
        )
        project = package.origin.project or next(own, project)
        yield "jar", project, version, parse_name(package.origin).classifier
