"""conda packages."""

from collections.abc import Iterator, Mapping, Sequence

from mac_artifact_check._ecosystems.ecosystem import Coordinates, Ecosystem
from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._settings import Settings


class CondaPackages(Ecosystem):
    family = "conda"
    spec_start = "pkg:conda/"
    installer_picks_build = True
    host = "its run dependencies"
    why_not_rewritten = "conda packages are not rewritten; mend the recipe and build it again"

    def plan(self, package: Package, companions: Sequence[Package]) -> Plan:
        from mac_artifact_check._loaders.conda import CondaPlan

        return CondaPlan(package, companions)

    def siblings(self, package: Package, given: Mapping[str, Sequence[Package]]) -> list[Package]:
        return [each for project in given.values() for each in project]

    def allows(self, versions: str, version: str) -> bool | None:
        from mac_artifact_check._ecosystems.ranges import conda_allows

        return conda_allows(versions, version)

    def ends(self, requirement: Requirement, user: Package, settings: Settings) -> list[str]:
        from mac_artifact_check._ecosystems.ranges import conda_bounds, specs_at_bounds

        bounds = conda_bounds(requirement.versions)
        return specs_at_bounds("conda", requirement.name, bounds, settings)

    def suits(self, fetched: Package, user: Package) -> bool:
        """A conda spec leaves the Python open."""
        return self.installs_beside(fetched, user)

    def has_portable_code(self, package: Package) -> bool:
        """Many hold only headers or data, or nothing but their requirements."""
        return True

    def coordinates(self, package: Package) -> Iterator[Coordinates]:
        if package.claims.project:
            yield Coordinates("conda", package.claims.project, package.claims.version)
