import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mac_artifact_check._doubts.releases import VersionDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import Claims, Package, Requirement
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._text import listing


def check_ranges(
    artifact: str, package: Package, companions: Sequence[Package], siblings: Sequence[Package]
) -> Iterator[Fault[Explanation] | Gap]:
    """A fault for each package that is outside the range which this one requires.

    A companion is certainly installed with it. A sibling, another artifact of the run, only may be.
    """
    if not (companions or siblings):
        return
    ecosystem = ecosystem_of(package)
    requirements = ecosystem.requirements(package)
    settled = {e.claims.project for e in siblings if not ecosystem.unmet(requirements, e)}
    settled |= {each.claims.project for each in companions}
    others = {e.claims.project: e for e in siblings if e.claims.project not in settled}
    for other in (*companions, *siblings):
        name, version = ecosystem.name(other), other.claims.version
        for each in requirements:
            if each.name == name and ecosystem.allows(each.versions, version) is None:
                yield Gap(Unchecked.VERSION_RANGE, (spelled(each),), (f"{name} {version}",))
    for other in (*companions, *others.values()):
        if requirement := ecosystem.unmet(requirements, other):
            name = requirement.name
            words = Explanation(
                f"it requires {spelled(requirement)}, but {name} {other.claims.version} was given",
                f"Check it with a version of {name} in that range, or correct the requirement.",
                users_get="a conflict when they install both",
            )
            doubts = (VersionDoubt.ONLY_AN_EXTRA,) * requirement.optional
            doubts += (VersionDoubt.MAY_SHIP_APART,) * (other not in companions)
            yield Fault(RULE.id, ("range", name), words, artifact=artifact, doubts=doubts)


def check_lockstep(
    group: Sequence[str], given: Sequence[Claims], fetched: Sequence[Claims]
) -> Iterator[Fault[Explanation] | Gap]:
    """A fault if the group's projects differ in major.minor, and a gap if some were not given.

    Of a project that was given at several versions, one must agree. Every fetched version must.
    """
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
    if clashes:
        words = Explanation(
            f"{clashes[0]} differ in major.minor version, but are listed under `lockstep`",
            "Release them together, and require the same major.minor of each other.",
        )
        yield Fault(RULE.id, ("lockstep", *sorted(group)), words)
    if present and (absent := tuple(name for name in group if name not in present)):
        yield Gap(Unchecked.LOCKSTEP, packages=absent)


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


RULE = Rule(
    "version-mismatch",
    summary="A package that is installed with this one has a version that does not fit.",
    cause="Native code works only with the versions that it was built against, but the "
    "requirements allow others too.",
    severity="An error when an allowed version lacks a symbol or library, when a `--with` package "
    "is outside the required range, or when projects listed under `lockstep` differ in "
    "major.minor version. A warning if only an optional part is affected.",
    remedy="Narrow the requirement to the versions that work, or build against the oldest one "
    "that it allows.",
)
