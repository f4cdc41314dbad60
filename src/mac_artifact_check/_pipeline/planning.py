"""Chooses each package's loader, and the companions that are installed beside it."""

from collections.abc import Sequence

from mac_artifact_check._formats.package import Package
from mac_artifact_check._formats.wheel import read_requirements
from mac_artifact_check._formats.wheel_tags import installs_on, runtimes
from mac_artifact_check._loaders.cpython.plan import WheelPlan
from mac_artifact_check._loaders.plan import Plan


def plan_package(package: Package, given: Sequence[Package], companions: Sequence[Package]) -> Plan:
    """For anything but a jar, which is planned with its whole class path."""
    if package.format == "wheel":
        return WheelPlan(package, wheel_companions(package, given, companions))
    akin = [each for each in companions if each.format == package.format]
    siblings = [
        each
        for each in given
        if each.format == package.format and each.claims.project != package.claims.project
    ]
    if package.format == "npm":
        from mac_artifact_check._loaders.node import NodePlan

        return NodePlan(package, akin + siblings)
    if package.format == "conda":
        from mac_artifact_check._loaders.conda import CondaPlan

        return CondaPlan(package, akin + siblings)
    from mac_artifact_check._loaders.assets import AssetPlan

    return AssetPlan(package, [each for each in companions if each.format in ("archive", "binary")])


def plan_class_path(
    jars: Sequence[Package], companions: Sequence[Package], *, bundled: bool = False
) -> Sequence[Plan]:
    if not jars:
        return ()
    from mac_artifact_check._loaders.jvm.plan import plan_jars

    return plan_jars(jars, [each for each in companions if each.format == "jar"], bundled=bundled)


def wheel_companions(
    wheel: Package, given: Sequence[Package], companions: Sequence[Package]
) -> list[Package]:
    """One wheel a project, for this wheel's Python: those named, then those that it requires."""

    def fits(other: Package) -> bool:
        return (
            other.format == "wheel"
            and other.claims.project != wheel.claims.project
            and any(
                installs_on(theirs, ours)
                for theirs in runtimes(other.claims.targets)
                for ours in runtimes(wheel.claims.targets)
            )
        )

    candidates = list(filter(fits, companions))
    if siblings := list(filter(fits, given)):
        required = {requirement.name for requirement in read_requirements(wheel)}
        candidates += [each for each in siblings if each.claims.project in required]
    chosen: dict[str, Package] = {}
    for candidate in sorted(candidates, key=lambda each: not each.claims.arm64):
        chosen.setdefault(candidate.claims.project, candidate)
    return list(chosen.values())
