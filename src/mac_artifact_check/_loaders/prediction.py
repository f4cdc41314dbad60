"""Loads every entry point of a plan, and keeps what the rules ask about the whole."""

from collections import defaultdict
from functools import cached_property
from posixpath import basename

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Dyld, Load
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role, Usage
from mac_artifact_check._loaders.tree import fold


class Prediction:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.loads: list[Load] = []
        self._loads_by_path: dict[str, list[Load]] = defaultdict(list)
        self._linked_names = {
            fold(basename(link.name))
            for entry in plan.entries
            if entry.file.image
            for link in entry.file.image.links
            if basename(link.name) != basename(entry.file.path)
        }
        dyld = Dyld(plan)
        # A library is opened alone only if nothing reaches it: it may need its parent's rpaths.
        for entry in sorted(plan.entries, key=lambda e: (e.role is Role.LIBRARY, self._linked(e))):
            if entry.role is Role.LIBRARY and self._reached_from_a_mac(entry.file):
                continue
            self.loads.append(load := dyld.load(entry))
            for path in load.images.keys() - load.borrowed:
                self._loads_by_path[path].append(load)

    def _linked(self, entry: EntryPoint) -> bool:
        return entry.role is Role.LIBRARY and fold(basename(entry.file.path)) in self._linked_names

    def _reached_from_a_mac(self, file: File) -> bool:
        loads = self.loads_of(file)
        return any(load.entry.file.arm64 or not file.arm64 for load in loads)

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
            and not self._linked(load.entry)
            and self.plan.usage(load.entry) is not Usage.FOREIGN
            for load in self.loads
        )
