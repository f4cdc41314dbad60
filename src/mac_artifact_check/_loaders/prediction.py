"""Loads every entry point of a plan, and keeps what the rules ask about the whole."""

from collections import defaultdict
from functools import cached_property
from posixpath import basename

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Dyld, Load
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role, Usage
from mac_artifact_check._loaders.tree import fold


def predict(plan: Plan) -> "Prediction":
    """Follow dyld from each of the plan's entry points."""
    prediction, dyld = Prediction(plan), Dyld(plan)
    # A library is opened alone only if nothing reaches it: it may need its parent's rpaths.
    order = sorted(plan.entries, key=lambda e: (e.role is Role.LIBRARY, prediction.is_linked(e)))
    for entry in order:
        if entry.role is not Role.LIBRARY or not prediction.is_reached(entry.file):
            prediction.add(dyld.load(entry))
    prediction.passed_over = dyld.passed_over
    return prediction


class Prediction:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.loads: list[Load] = []
        self.passed_over: set[str] = set()  # paths of flawed libraries that a link did without
        self._loads_by_path: dict[str, list[Load]] = defaultdict(list)

    def add(self, load: Load) -> None:
        self.loads.append(load)
        for path in load.images.keys() - load.borrowed:
            self._loads_by_path[path].append(load)

    @cached_property
    def _linked_names(self) -> set[str]:
        return {
            fold(basename(link.name))
            for entry in self.plan.entries
            if entry.file.image
            for link in entry.file.image.links
            if basename(link.name) != basename(entry.file.path)
        }

    def is_linked(self, entry: EntryPoint) -> bool:
        """Whether it is a library whose name another of the package's files links."""
        return entry.role is Role.LIBRARY and fold(basename(entry.file.path)) in self._linked_names

    def is_reached(self, file: File) -> bool:
        """Whether a load opens it. An Intel file's links do not count for an arm64 library."""
        return any(load.entry.file.arm64 or not file.arm64 for load in self.loads_of(file))

    def loads_of(self, file: File) -> list[Load]:
        return self._loads_by_path.get(file.path, [])

    @cached_property
    def files(self) -> list[File]:
        """The package's own files that some load opens."""
        own = self.plan.tree.own
        return [own[path] for path in sorted(self._loads_by_path) if path in own]

    @cached_property
    def awaited(self) -> set[str]:
        """The paths of libraries that a module counts on something having opened first."""
        modules = (load for load in self.loads if load.entry.role is Role.MODULE)
        return {file.path for load in modules for file in load.presumed.values()}

    @cached_property
    def core_loads(self) -> bool:
        """Whether some module finds all its libraries by path, with nothing presumed."""
        return any(
            load.entry.role is Role.MODULE and load.succeeds and not load.presumed
            for load in self.loads
        )

    @cached_property
    def nothing_loads(self) -> bool:
        return not any(
            load.succeeds
            and not self.is_linked(load.entry)
            and self.plan.usage(load.entry) is not Usage.FOREIGN
            for load in self.loads
        )
