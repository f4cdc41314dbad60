import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mac_artifact_check._formats.package import Claims, Package, Requirement
from mac_artifact_check._model import Detail, Finding, NotChecked
from mac_artifact_check._rules.requirements import (
    installs_beside,
    name_of,
    requirements_of,
    unmet,
)
from mac_artifact_check._rules.rule import Rule, fingerprint
from mac_artifact_check._rules.wording import listing


def check_ranges(
    artifact: str, package: Package, companions: Sequence[Package], given: Sequence[Package]
) -> Iterator[Finding]:
    """A companion is installed with it; another artifact of the same run only may be."""
    siblings = [e for e in given if package.format == "wheel" and installs_beside(e, package)]
    if not (companions or siblings):
        return
    requirements = requirements_of(package)
    settled = {e.claims.project for e in siblings if not unmet(requirements, e)}
    settled |= {each.claims.project for each in companions}
    others = {e.claims.project: e for e in siblings if e.claims.project not in settled}
    for other in (*companions, *others.values()):
        if not (requirement := unmet(requirements, other)):
            continue
        name, version = name_of(other), other.claims.version
        certain = other in companions and not requirement.optional
        yield Finding(
            rule=RULE.id,
            severity="error" if certain else "warning",
            artifact=artifact,
            message=f"it requires {spelled(requirement)}, and {name} {version} was given",
            fingerprint=fingerprint(RULE.id, "range", name),
            details=(Detail("users see", "a conflict when they install both"),),
            advice=f"Check it with a version of {name} in that range, or correct the requirement.",
        )


def check_lockstep(
    group: Sequence[str], given: Sequence[Claims], fetched: Sequence[Claims]
) -> tuple[list[Finding], list[NotChecked]]:
    """Of a project given at several versions one must agree; of a fetched one, each."""
    series: dict[str, dict[tuple[int, ...], str]] = defaultdict(dict)
    for claims in given:
        if (name := _member(group, claims)) and claims.version:
            series[name][_series(claims.version)] = claims.version
    present = set(series)
    trials = [series]
    for claims in fetched:
        if name := _member(group, claims):
            present.add(name)
            trials.append({**series, name: {_series(claims.version): claims.version}})
    clashes = [
        listing(f"{name} {version}" for name in trial for version in trial[name].values())
        for trial in trials
        if trial and not set.intersection(*map(set, trial.values()))
    ]
    findings = [
        Finding(
            rule=RULE.id,
            severity="error",
            artifact="",
            message=f"{clash} must move in lockstep, and differ in major.minor",
            fingerprint=fingerprint(RULE.id, "lockstep", *sorted(group)),
            advice="Release them together, and require the same major.minor of each other.",
        )
        for clash in clashes[:1]
    ]
    absent = listing(name for name in group if name not in present) if present else ""
    gaps = [NotChecked("", f"Lockstep with {absent}: pass it with --with.")] if absent else []
    return findings, gaps


def _member(group: Sequence[str], claims: Claims) -> str | None:
    """The group's name for the project, which may leave out a Maven group."""

    def plain(name: str) -> str:
        return re.sub(r"[-_./:]+", "-", name.strip().lstrip("@").lower())

    names = {plain(claims.project), plain(claims.project.rpartition(":")[2])}
    return next((name for name in group if plain(name) in names), None)


def _series(version: str) -> tuple[int, ...]:
    numbers = re.search(r"(\d{1,18})(?:\.(\d{1,18}))?", version.rpartition("!")[2])
    return tuple(map(int, numbers.groups("0"))) if numbers else ()


def spelled(requirement: Requirement) -> str:
    return f"{requirement.name} {requirement.versions or '(any version)'}"


def blame(
    finding: Finding, fetched: Sequence[tuple[Requirement, Package]], *, at_every_end: bool
) -> Finding:
    """Restate a missing symbol or library as the fault of the versions that were fetched."""
    versions = listing(f"{need.name} {package.claims.version}" for need, package in fetched)
    names = listing(need.name for need, _ in fetched)
    optional = all(need.optional for need, _ in fetched)
    return replace(
        finding,
        rule=RULE.id,
        severity="warning" if optional else finding.severity,
        message=f"with {versions}, which the requirements allow, {finding.message}",
        fingerprint=fingerprint(RULE.id, finding.fingerprint),
        details=(Detail("requires", "; ".join(spelled(n) for n, _ in fetched)), *finding.details),
        advice=f"No version that was tried has it: require the {names} that it was built against, "
        "or link the library that it really comes from."
        if at_every_end
        else f"Narrow the requirement to the versions of {names} that have it.",
        commands=(),
        prevention="",
    )


RULE = Rule(
    "version-mismatch",
    summary="A companion, or a version that the requirements allow, does not fit.",
    cause="Native code is bound to the version that it was built against, while its metadata "
    "admits others; or packages that must move together are on different versions.",
    severity="An error when an allowed version lacks a symbol or library that a load needs, when "
    "a companion is outside the declared range, or when `lockstep` projects differ in major.minor. "
    "A warning when only an optional part or an optional requirement is affected.",
    remedy="Narrow the requirement to the versions that work, or build against the one required.",
)
