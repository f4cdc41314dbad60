"""Python wheels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from mac_artifact_check._ecosystems.ecosystem import Coordinates, Ecosystem, NoSpecError
from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._formats.wheel_needs import read_requirements
from mac_artifact_check._formats.wheel_tags import runtimes
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._settings import Settings

if TYPE_CHECKING:
    from mac_artifact_check._runtime.host import RuntimeHost
    from mac_artifact_check._runtime.job import Job
    from mac_artifact_check._runtime.observation import Trial
    from mac_artifact_check._runtime.sandbox import Sandbox


class Wheels(Ecosystem):
    family = "wheel"
    spec_start = "pkg:pypi/"
    installer_picks_build = built_per_python = True
    portable_suffixes = (".py", ".pyc", ".pth")
    host = "Python"
    where_to_run_commands = (
        "Run the commands in the folder that `wheel unpack` makes, then `wheel pack` it."
    )
    link_prevention = (
        "To prevent it, repair the wheel with delocate-wheel (cibuildwheel's repair-wheel-command "
        "does by default), or with maturin's `--auditwheel repair`."
    )
    arch_check = "`delocate-wheel --require-archs arm64` then fails a build that ignores it."

    def plan(self, package: Package, companions: Sequence[Package]) -> Plan:
        from mac_artifact_check._loaders.cpython.plan import WheelPlan

        plan = WheelPlan(package, companions)
        plan.follow_code()
        return plan

    def siblings(self, package: Package, given: Mapping[str, Sequence[Package]]) -> list[Package]:
        required = read_requirements(package) if len(given) > 1 else ()
        names = dict.fromkeys(requirement.name for requirement in required)
        others = (each for name in names for each in given.get(name, ()))
        return [each for each in others if self.installs_beside(each, package)]

    def companions(
        self, package: Package, siblings: Sequence[Package], named: Sequence[Package]
    ) -> list[Package]:
        requirements = read_requirements(package) if siblings else ()
        allowed = [each for each in siblings if not self.unmet(requirements, each)]
        return super().companions(package, allowed, named)

    def requirements(self, package: Package) -> tuple[Requirement, ...]:
        return read_requirements(package)

    def allows(self, versions: str, version: str) -> bool | None:
        from packaging.specifiers import SpecifierSet
        from packaging.version import Version

        try:
            return SpecifierSet(versions).contains(Version(version), prereleases=True)
        except ValueError:
            return None

    def ends(self, requirement: Requirement, user: Package, settings: Settings) -> list[str]:
        from mac_artifact_check._sources.pypi import oldest_and_newest

        python = max(runtimes(user.claims.targets))
        if ends := oldest_and_newest(requirement.name, requirement.versions, python, settings):
            return ends
        raise NoSpecError(f"no version that is allowed has an Apple Silicon wheel for {python}")

    def may_do_without(self, package: Package, code: Sequence[str]) -> bool:
        """Whether each is a module that has a Python twin, or that the wheel's source names.

        An import that surely fails is an error of its own, so what is left here is a guarded one.
        """
        sources = [file for file in package.files.values() if file.name.endswith(".py")]
        names, text = (
            {file.name for file in sources},
            b"\n".join(package.read(f.path) for f in sources),
        )
        modules = (re.fullmatch(r"(.*?(\w+))(?:\.[\w-]+)?\.(?:so|pyd)", path) for path in code)
        return all(
            module
            and (f"{module[1]}.py" in names or re.search(rb"\b%b\b" % module[2].encode(), text))
            for module in modules
        )

    def coordinates(self, package: Package) -> Iterator[Coordinates]:
        if package.claims.project:
            yield Coordinates("wheel", package.claims.project, package.claims.version)

    def runs_on(self, package: Package, machine: "RuntimeHost") -> bool:
        return machine.installs_wheel(package.origin.name)

    def try_out(self, job: "Job", box: "Sandbox") -> "Trial":
        from mac_artifact_check._runtime.wheel import try_wheel

        return try_wheel(job, box)
