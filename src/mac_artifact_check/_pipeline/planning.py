"""Chooses each package's loader, and the companions that are installed beside it."""

from collections.abc import Iterator, Sequence

from mac_artifact_check._formats.package import Package
from mac_artifact_check._formats.wheel import read_requirements
from mac_artifact_check._loaders.cpython.plan import WheelPlan
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._rules.requirements import installs_beside, unmet

_ASSETS = ("archive", "binary")


def plan_package(package: Package, companions: Sequence[Package]) -> Plan:
    """For anything but a jar, which is planned with its whole class path."""
    if package.format == "wheel":
        return WheelPlan(package, companions)
    if package.format == "npm":
        from mac_artifact_check._loaders.node import NodePlan

        return NodePlan(package, companions)
    if package.format == "conda":
        from mac_artifact_check._loaders.conda import CondaPlan

        return CondaPlan(package, companions)
    from mac_artifact_check._loaders.assets import AssetPlan

    return AssetPlan(package, companions)


def plan_class_path(
    jars: Sequence[Package], companions: Sequence[Package], *, bundled: bool = False
) -> Sequence[Plan]:
    if not jars:
        return ()
    from mac_artifact_check._loaders.jvm.plan import plan_jars

    return plan_jars(jars, [each for each in companions if each.format == "jar"], bundled=bundled)


def companions_of(
    package: Package, given: Sequence[Package], companions: Sequence[Package]
) -> list[Package]:
    """Those of the companions, and of the other artifacts, that may be installed beside it."""
    if package.format in _ASSETS:
        # A build that names arm64 shows that its twin without any is the one for Intel.
        intel = not (package.claims.arm64 or any(file.arm64 for file in package.files.values()))
        twins = [e for e in given if intel and e.claims.project == package.claims.project]
        others = (*companions, *(each for each in twins if each.claims.arm64))
        return [each for each in others if each.format in _ASSETS]
    if package.format == "npm":  # a parent and its platform packages are one project
        return [e for e in (*companions, *given) if e.format == "npm" and e is not package]
    named = [each for each in companions if installs_beside(each, package)]
    siblings = [each for each in given if installs_beside(each, package)]
    if siblings and package.format == "wheel":
        requirements = read_requirements(package)
        required = {requirement.name for requirement in requirements}
        siblings = [
            each
            for each in siblings
            if each.claims.project in required and not unmet(requirements, each)
        ]
    chosen: dict[str, Package] = {}
    for candidates in (named, siblings):
        for candidate in sorted(candidates, key=lambda each: not each.claims.arm64):
            chosen.setdefault(candidate.claims.project, candidate)
    return list(chosen.values())


def left_out(
    package: Package, chosen: Sequence[Package], companions: Sequence[Package]
) -> Iterator[str]:
    """Why some release among the companions had no part in judging this package."""
    if package.format not in ("wheel", "conda"):
        return
    used = {each.claims.project: each.claims.version for each in chosen}
    for project, version, *_ in (e.claims for e in companions if e.format == package.format):
        if project == package.claims.project:
            yield f"The companion {project} {version} was not used: it is this same project."
        elif project not in used:
            yield f"The companion {project} {version} was not used: it is for another Python."
        elif used[project] != version:
            yield f"The companion {project} {version} was not used: {used[project]} came first."
