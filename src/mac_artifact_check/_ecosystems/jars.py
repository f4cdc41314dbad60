"""Jars and wars."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mac_artifact_check._ecosystems.ecosystem import Coordinates, Ecosystem
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.plan import Plan

if TYPE_CHECKING:
    from mac_artifact_check._runtime.job import Job
    from mac_artifact_check._runtime.observation import Trial
    from mac_artifact_check._runtime.sandbox import Sandbox


def plan_class_path(
    jars: Sequence[Package], companions: Sequence[Package], parent: Package | None = None
) -> Sequence[Plan]:
    """Return one plan for each jar. `parent` is the package that they came in, if any."""
    if not jars:
        return ()
    from mac_artifact_check._loaders.jvm.plan import plan_jars

    return plan_jars(jars, [each for each in companions if each.format == "jar"], parent)


class Jars(Ecosystem):
    family = "jar"
    on_class_path = True
    host = "the JVM"
    where_to_run_commands = "Run the commands in the unpacked jar, then pack it again."

    def plan(self, package: Package, companions: Sequence[Package]) -> Plan:
        return plan_class_path([package], companions)[0]

    def coordinates(self, package: Package) -> Iterator[Coordinates]:
        from mac_artifact_check._formats.jar_metadata import maven_projects
        from mac_artifact_check._formats.jar_name import parse_name

        if package.skip_reason:
            return
        origin, version = package.origin, package.claims.version
        poms = maven_projects(package)
        own = (
            f"{p.group}:{p.artifact}"
            for p in poms
            if origin.name.startswith(f"{p.artifact}-{version}")
        )
        project = origin.project or next(own, package.claims.project)
        yield Coordinates("jar", project, version, parse_name(origin).classifier)

    def try_out(self, job: "Job", box: "Sandbox") -> "Trial":
        from mac_artifact_check._runtime.jar import try_jar

        return try_jar(job, box)
