"""Downloads the jar that holds a loader, or a linked library, from a POM's direct dependencies."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from mac_artifact_check._formats.jar_metadata import coordinates, maven_projects
from mac_artifact_check._formats.jar_name import parse_name
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.jvm.plan import JarPlan
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.maven import direct_dependencies
from mac_artifact_check._sources.maven_pom import MavenDependency
from mac_artifact_check._sources.purl import Purl, UnknownPackageError

_MOST_JARS = 12  # for one jar, in each round
_COORDINATES = re.compile(r"(\w[\w.+~-]*):(\w[\w.+~-]*):(\w[\w.+~-]*)")


def missing_jars(
    plan: Plan, download: Callable[[str], list[Package]], settings: Settings, *, own_group: bool
) -> Iterator[Package | str]:
    """Yield the dependencies that may settle what a plan leaves open, and why any were not had.

    The loader is nearly always in the project's `own_group`, so a caller asks for those first.
    If it is still missing then, it may be one step further on within that group.
    """
    if not (isinstance(plan, JarPlan) and (plan.lacks_loader or plan.lacks_library)):
        return
    project, pom = _project(plan.package)
    if project is None:
        yield "Its dependencies were not fetched: the jar does not give its Maven coordinates."
        return
    classifier = parse_name(plan.package.origin).classifier
    needs = [project] * bool(classifier) + direct_dependencies(project, settings, pom)
    given = [parse_name(each.origin) for each in plan.class_path.packages]
    present = {(name.project.rpartition(":")[2], name.classifier) for name in given}
    needs = [each for each in needs if (each.group == project.group) == own_group][:_MOST_JARS]
    if plan.lacks_loader and not own_group:
        further = dict.fromkeys(_needed_within(project.group, plan, settings))
        needs += [e for e in further if (e.artifact, e.classifier) not in present][:_MOST_JARS]
    for need in needs:
        if not need.version:
            yield f"{need.group}:{need.artifact} was not fetched: the POM gives no exact version."
            continue
        if (need.artifact, need.classifier) not in present:
            try:
                yield from download(_spec(need))
            except UnknownPackageError as why:
                yield f"{need.group}:{need.artifact} was not fetched: {why}"
        # A library links others for its platform, which the POM seldom lists. A project's loader
        # may also load the project's core library before any other.
        needs_natives = plan.lacks_library or (own_group and need != project)
        if classifier and needs_natives and (need.artifact, classifier) not in present:
            with suppress(UnknownPackageError):
                yield from download(_spec(need._replace(classifier=classifier)))


def _needed_within(group: str, plan: JarPlan, settings: Settings) -> Iterator[MavenDependency]:
    """Yield the jars of a group that its other jars on the class path depend on."""
    others = (_project(jar) for jar in plan.class_path.packages if jar is not plan.package)
    poms = {project: pom for project, pom in others if project and project.group == group}
    for project, pom in islice(poms.items(), _MOST_JARS):
        needs = direct_dependencies(project, settings, pom)
        yield from (each for each in needs if each.group == group and each.version)


def _project(jar: Package) -> tuple[MavenDependency | None, bytes | None]:
    """Return a jar's coordinates, and the POM inside it if it has one."""
    name = jar.origin.name.rpartition("/")[2]
    own = next((p for p in maven_projects(jar) if name.startswith(f"{p.artifact}-")), None)
    path = own.path.removesuffix("properties") + "xml" if own else ""
    spelled = f"{jar.origin.project}:{jar.origin.version}"
    found = _COORDINATES.fullmatch(spelled) or (
        own and _COORDINATES.fullmatch(coordinates(jar, own))
    )
    project = MavenDependency(*found.groups()) if found else None
    return project, jar.read(path) if path in jar.files else None


def _spec(need: MavenDependency) -> str:
    purl = Purl("maven", f"{need.group}/{need.artifact}")
    return str(purl.at(need.version, classifier=need.classifier, type="jar"))
