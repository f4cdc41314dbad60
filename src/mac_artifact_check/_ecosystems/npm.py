"""npm packages."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from mac_artifact_check._ecosystems.ecosystem import Coordinates, Ecosystem
from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._settings import Settings

if TYPE_CHECKING:
    from mac_artifact_check._runtime.job import Job
    from mac_artifact_check._runtime.observation import Trial
    from mac_artifact_check._runtime.sandbox import Sandbox


class NpmPackages(Ecosystem):
    family = "npm"
    spec_start = "pkg:npm/"
    lists_platform_packages = True
    portable_suffixes = (".js", ".cjs", ".mjs")
    host = "Node"

    def plan(self, package: Package, companions: Sequence[Package]) -> Plan:
        from mac_artifact_check._loaders.node import NodePlan

        return NodePlan(package, companions)

    def siblings(self, package: Package, given: Mapping[str, Sequence[Package]]) -> list[Package]:
        return [each for project in given.values() for each in project]

    def companions(
        self, package: Package, siblings: Sequence[Package], named: Sequence[Package]
    ) -> list[Package]:
        """The same project counts too: a parent and its platform packages are one."""
        return [e for e in (*named, *siblings) if e.format == "npm" and e is not package]

    def name(self, package: Package) -> str:
        """Its project would leave out the platform that ends the name."""
        from mac_artifact_check._formats.npm import name_in, read_manifest

        return name_in(read_manifest(package))

    def allows(self, versions: str, version: str) -> bool | None:
        from mac_artifact_check._ecosystems.ranges import npm_allows

        return npm_allows(versions, version)

    def ends(self, requirement: Requirement, user: Package, settings: Settings) -> list[str]:
        from mac_artifact_check._ecosystems.ranges import npm_bounds, specs_at_bounds

        return specs_at_bounds("npm", requirement.name, npm_bounds(requirement.versions), settings)

    def has_portable_code(self, package: Package) -> bool:
        from mac_artifact_check._formats.metadata import table
        from mac_artifact_check._formats.npm import read_manifest

        scripts = table(read_manifest(package).get("scripts"))
        return super().has_portable_code(package) or any(s.endswith("install") for s in scripts)

    def coordinates(self, package: Package) -> Iterator[Coordinates]:
        if package.files:
            yield Coordinates("npm", self.name(package), package.claims.version)

    def try_out(self, job: "Job", box: "Sandbox") -> "Trial":
        from mac_artifact_check._runtime.npm import try_npm

        return try_npm(job, box)
