"""Sets ignored findings aside, and points out the settings that no longer apply to anything."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mac_artifact_check._formats.package import Package
from mac_artifact_check._model import Finding, IgnoredFinding, Report
from mac_artifact_check._settings import Ignore, Settings, matches


def apply_ignores(report: Report, ignores: Sequence[Ignore]) -> Report:
    kept, ignored = [], list(report.ignored)
    for finding in report.findings:
        if used := _covering(finding, ignores):
            reasons = dict.fromkeys(each.reason for each in used if each.reason)
            ignored.append(IgnoredFinding(finding, "; ".join(reasons)))
        else:
            kept.append(finding)
    return replace(report, findings=tuple(kept), ignored=tuple(ignored))


def _covering(finding: Finding, ignores: Sequence[Ignore]) -> list[Ignore]:
    """The `ignore` entries that match the finding, or none if any of its paths is left over."""
    used = [each for each in ignores if _touches(each, finding)]
    globs = [each.path for each in used]
    whole = finding.paths and all(matches(path, globs) for path in finding.paths)
    return used if whole or matches(finding.artifact, globs) else []


def _touches(ignore: Ignore, finding: Finding) -> bool:
    names = (finding.artifact, *finding.paths)
    is_its_rule = ignore.rule in (finding.rule, *_former_rules(finding))
    return is_its_rule and any(matches(name, [ignore.path]) for name in names)


def _former_rules(finding: Finding) -> tuple[str, ...]:
    """The rules under which version 1.0 reported this finding, if it used other ones.

    `min-os` includes the symbols and libraries that are too new, and a config file that ignores
    those under their former rule must go on working.
    """
    if finding.rule != "min-os" or not any(label == "needs" for label, _ in finding.details):
        return ()
    return ("missing-symbol",) if finding.symbols else ("external-library",)


def stale_settings(
    report: Report, packages: Sequence[Package], settings: Settings
) -> Iterator[str]:
    findings = [*report.findings, *(each.finding for each in report.ignored)]
    for ignore in settings.ignore:
        if not any(_touches(ignore, finding) for finding in findings):
            where = "" if ignore.path == "*" else f" for {ignore.path}"
            yield f"Stale setting: ignoring {ignore.rule}{where} matches no finding."
    if not (settings.required or settings.optional or settings.external_libraries):
        return
    inner = [(f"{jar.origin.name}!/", jar) for package in packages for jar in package.nested]
    files = [
        (prefix + file.name, file.image)
        for prefix, package in (*(("", package) for package in packages), *inner)
        for file in package.files.values()
    ]
    paths = [path for path, _ in files]
    links = [link.name for _, image in files if image for link in image.links]
    for key, globs, names in (
        ("required", settings.required, paths),
        ("optional", settings.optional, paths),
        ("external-libraries", settings.external_libraries, links),
    ):
        for glob in globs:
            if not any(matches(name, [glob]) for name in names):
                yield f"Stale setting: {glob} in {key} matches nothing."
