"""The questions that a row of the table answers, with the answers that most formats share.

A row imports its loader, registry and runner only when asked for them, since a check seldom meets
more than one format.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._formats.wheel_tags import installs_on, runtimes
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._settings import Settings

if TYPE_CHECKING:
    from mac_artifact_check._runtime.host import RuntimeHost
    from mac_artifact_check._runtime.job import Job
    from mac_artifact_check._runtime.observation import Trial
    from mac_artifact_check._runtime.sandbox import Sandbox


class NoSpecError(Exception):
    """No download stands for a requirement. That leaves a gap, and is no failure."""


class Coordinates(NamedTuple):
    """A release as its registry knows it."""

    format: str
    project: str
    version: str
    classifier: str = ""


class Ecosystem:
    family = "asset"  # artifacts of one family can stand in for each other in a release
    holds_code = True
    is_one_file = False  # it is a bare binary, and not an archive
    on_class_path = False  # it is read in place, as one with the other packages of its kind
    installer_picks_build = False  # a project has one exact name, and builds that rival each other
    built_per_python = False  # a release needs a build for each Python, and its tag says which
    lists_platform_packages = False  # a parent package names a child for each platform
    portable_suffixes: tuple[str, ...] = (".class",)  # of code that runs on every platform

    host = "the program"  # what opens its native files, as findings name it
    spec_start = ""  # what comes before a project's name in a spec, if that name is enough
    where_to_run_commands = ""
    why_not_rewritten = ""  # a clause, if `fix` leaves such a package alone
    link_prevention = ""  # its own repair tool, advised in place of the compiler's settings
    arch_check = ""  # how its tools catch a wrong architecture during the build

    def plan(self, package: Package, companions: Sequence[Package]) -> Plan:
        """What would be opened in the package, with these installed beside it."""
        raise NotImplementedError

    def siblings(self, package: Package, given: Mapping[str, Sequence[Package]]) -> list[Package]:
        """Those of the other artifacts that may bear on it. `given` has them all, by project."""
        return []

    def companions(
        self, package: Package, siblings: Sequence[Package], named: Sequence[Package]
    ) -> list[Package]:
        """What is installed beside it, out of its siblings and the packages given with --with."""
        chosen: dict[str, Package] = {}
        for candidates in (named, siblings):
            for other in sorted(candidates, key=lambda each: not each.claims.arm64):
                if self.installs_beside(other, package):
                    chosen.setdefault(other.claims.project, other)
        return list(chosen.values())

    def installs_beside(self, other: Package, package: Package) -> bool:
        """Whether it is another project of this ecosystem, and one Python takes both."""
        return (
            other.format == package.format
            and other.claims.project != package.claims.project
            and any(
                not (theirs and ours) or installs_on(theirs, ours) or installs_on(ours, theirs)
                for theirs in runtimes(other.claims.targets)
                for ours in runtimes(package.claims.targets)
            )
        )

    def name(self, package: Package) -> str:
        """The package's name as a requirement spells it."""
        return package.claims.project

    def requirements(self, package: Package) -> tuple[Requirement, ...]:
        return package.claims.requirements

    def allows(self, versions: str, version: str) -> bool | None:
        """Whether the range takes in the version, or None if either cannot be read."""
        return None

    def unmet(self, requirements: Sequence[Requirement], other: Package) -> Requirement | None:
        """The requirement that shuts this version out. Extras are alternatives, so one will do."""
        name, version = self.name(other), other.claims.version
        naming = [each for each in requirements if each.name == name]
        refusing = [each for each in naming if self.allows(each.versions, version) is False]
        of_extras = refusing[0] if naming and refusing == naming else None
        return next((each for each in refusing if not each.optional), of_extras)

    def ends(self, requirement: Requirement, user: Package, settings: Settings) -> list[str]:
        """The specs of the oldest and the newest version allowed, or one spec if they are one."""
        raise NoSpecError("this kind of package has no registry to fetch from")

    def suits(self, fetched: Package, user: Package) -> bool:
        """Whether a file that one of the `ends` gave is the build for this user."""
        return True

    def has_portable_code(self, package: Package) -> bool:
        """Whether it is of use with no native code at all."""
        return any(path.endswith(self.portable_suffixes) for path in package.files)

    def may_do_without(self, package: Package, code: Sequence[str]) -> bool:
        """Whether it may work without these binaries, which another platform's build has."""
        return False

    def coordinates(self, package: Package) -> Iterator[Coordinates]:
        """Where to look for its earlier releases, if anywhere."""
        return iter(())

    def runs_on(self, package: Package, machine: "RuntimeHost") -> bool:
        return machine.fits(package)

    def try_out(self, job: "Job", box: "Sandbox") -> "Trial":
        """Really install and load the package."""
        from mac_artifact_check._runtime.archive import try_archive

        return try_archive(job, box)
