"""What the loaders of one class path do. The jars on it share this."""

from collections.abc import Sequence
from typing import NamedTuple

from mac_artifact_check._evaluators.jvm.bounds import FOLLOW_UP_STEPS, TOTAL_STEPS, Budget
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.survey import survey
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.jvm.layout import Layout
from mac_artifact_check._loaders.jvm.lookups import LoaderLookups, compare_platforms


class Analysis(NamedTuple):
    graph: CallGraph
    lookups: list[LoaderLookups]  # one for each loader
    exhausted: bool  # the steps ran out, so there may be more loaders
    layout: Layout

    @property
    def class_path(self) -> ClassPath:
        return self.graph.class_path

    def native_of(self, package: Package, resource: str) -> File | None:
        """Return the native file of this name, if the class loader takes it from this jar."""
        file = self.class_path.natives.get(resource)
        return file if file and self.class_path.owner(resource) is package else None


def analyse(packages: Sequence[Package]) -> Analysis:
    class_path = ClassPath(packages)
    graph = CallGraph(class_path, Budget(TOTAL_STEPS))
    loaders, exhausted = survey(graph)
    graph.budget = Budget(FOLLOW_UP_STEPS)
    lookups = [compare_platforms(loader, graph) for loader in loaders]
    return Analysis(graph, lookups, exhausted, Layout(class_path, lookups))
