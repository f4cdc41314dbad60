"""Plain release assets, which no installer or registry knows."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from mac_artifact_check._ecosystems.ecosystem import Ecosystem
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.plan import Plan

if TYPE_CHECKING:
    from mac_artifact_check._runtime.host import RuntimeHost


class Archives(Ecosystem):
    def plan(self, package: Package, companions: Sequence[Package]) -> Plan:
        if any(".app/contents/" in path.lower() for path in package.files):
            from mac_artifact_check._loaders.apps.plan import AppPlan

            return AppPlan(package, companions)
        from mac_artifact_check._loaders.assets import AssetPlan

        return AssetPlan(package, companions, is_one_file=self.is_one_file)

    def siblings(self, package: Package, given: Mapping[str, Sequence[Package]]) -> list[Package]:
        """A build that names arm64 shows that its twin without any arm64 code is the Intel one."""
        if package.claims.arm64 or any(file.arm64 for file in package.files.values()):
            return []
        return [each for each in given.get(package.claims.project, ()) if each.claims.arm64]

    def companions(
        self, package: Package, siblings: Sequence[Package], named: Sequence[Package]
    ) -> list[Package]:
        return [each for each in (*named, *siblings) if each.format in ("archive", "binary")]


class BareFiles(Archives):
    is_one_file = True


class OtherFiles(Ecosystem):
    """Checksums, source archives, and files that could not be looked into."""

    holds_code = False

    def runs_on(self, package: Package, machine: "RuntimeHost") -> bool:
        return False
