"""Binds the imports of loaded images as dyld does, and keeps those that fail."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Load, Provider
from mac_artifact_check._loaders.exports import Exporters, Exports
from mac_artifact_check._loaders.flat_lookup import Chance, system_chance
from mac_artifact_check._loaders.plan import Plan, Role, Usage
from mac_artifact_check._loaders.prediction import Prediction
from mac_artifact_check._macho.facts import (
    EXECUTABLE_ORDINAL,
    SELF_ORDINAL,
    WEAK_ORDINAL,
    FileType,
    Import,
)
from mac_artifact_check._macos import symbols as system
from mac_artifact_check._macos.libraries import is_system_path
from mac_artifact_check._versions import FIRST_ARM64, MacOS


class Reason(Enum):
    NOT_EXPORTED = auto()  # by the library that it is bound to
    TOO_NEW = auto()  # the system has it only from some version on
    NOWHERE = auto()  # a lookup that names no library, and that nothing satisfies
    PERHAPS_SYSTEM = auto()  # the same, but a linked system library may have it
    PROBABLY_SYSTEM = auto()  # the same, with a name that Apple's frameworks use
    NOT_LOADED = auto()  # only a library that no Mac opens has it
    PERHAPS_NOT_LOADED = auto()  # only a library that no code names has it


_REASONS = {
    Chance.NONE: Reason.NOWHERE,
    Chance.SOME: Reason.PERHAPS_SYSTEM,
    Chance.GOOD: Reason.PROBABLY_SYSTEM,
}


class Unbound(NamedTuple):
    load: Load
    importer: File
    symbol: Import
    reason: Reason
    library: str = ""  # the link that it is bound to
    provider: Provider = None
    introduced: MacOS | None = None

    def has_lazy_host(self, plan: Plan) -> bool:
        return plan.binds_lazily or self.load.entry.role is Role.EXECUTABLE

    def is_lazy(self, plan: Plan) -> bool:
        """Whether the load succeeds without the symbol, and its first call aborts."""
        return self.symbol.lazy and self.has_lazy_host(plan)


class Binder:
    def __init__(self, prediction: Prediction) -> None:
        self._prediction, self._plan = prediction, prediction.plan
        self._exports = Exports()
        self._found: set[tuple[str, str]] = set()
        self._usages: dict[str, Usage] = {}
        self._files = [file for file in self._plan.tree.binaries if file.arm64]
        self._anywhere = Exporters(self._files, self._exports)
        programs = (f for f in self._files if f.image and f.image.file_type is FileType.EXECUTABLE)
        self._programs = Exporters(programs, self._exports)

    def unbound(self) -> Iterator[Unbound]:
        for file in self._prediction.files:
            if not file.arm64:
                continue
            # Flat lookups mean something only in a load that gets as far as binding.
            load = max(self._prediction.loads_of(file), key=lambda load: load.succeeds)
            providers, binds = load.providers[file.path], load.succeeds
            all_flat = all(symbol.ordinal <= 0 for symbol in file.arm64.imports)
            for symbol in file.arm64.imports:
                if symbol.weak:
                    continue
                failure = None
                if symbol.ordinal > 0:
                    failure = self._two_level(load, file, symbol, providers[symbol.ordinal - 1])
                elif binds:
                    failure = self._flat(load, file, symbol, all_flat)
                if failure:
                    yield failure

    def _two_level(
        self, load: Load, file: File, symbol: Import, provider: Provider
    ) -> Unbound | None:
        assert file.image
        link, name = file.image.links[symbol.ordinal - 1], symbol.name
        if isinstance(provider, str):
            minos = file.image.minos or FIRST_ARM64
            version = system.introduced(provider, name)
            if version := version or system.introduced_in_framework(provider, name, minos):
                return Unbound(load, file, symbol, Reason.TOO_NEW, provider, provider, version)
            # A fallback swapped the library, so the linker never saw this one's symbols.
            bound = provider == link.name or system.exported_by(provider, name) is not False
        elif provider is None:
            bound = not link.weak  # a missing library is reported as that
        else:
            bound = provider.path in load.refused or self._provides(load, provider, name)
        return (
            None if bound else Unbound(load, file, symbol, Reason.NOT_EXPORTED, link.name, provider)
        )

    def _provides(self, load: Load, library: File, symbol: str) -> bool:
        """Whether the library, or one that it re-exports, has the symbol or cannot be seen."""
        if (library.path, symbol) in self._found:
            return True
        pending: list[tuple[Provider, str]] = [(library, symbol)]
        visited = set()  # re-exports may form a cycle
        while pending:
            file, name = pending.pop()
            if not isinstance(file, File) or not file.image:
                return True
            if (file.path, name) in visited:
                continue
            visited.add((file.path, name))
            providers, export = load.providers[file.path], self._exports.find(file, name)
            if export and not export.ordinal:
                self._found.add((library.path, symbol))
                return True
            if len(visited) > 1:  # a re-exported library that lacks it too
                self._plan.spend(2 + len(providers) // 8)
            if export:
                forwarded = providers[export.ordinal - 1 : export.ordinal]
                pending += [(target, export.name or name) for target in forwarded]
            else:
                links = zip(file.image.links, providers, strict=True)
                pending += [(target, name) for link, target in links if link.reexport]
        return False

    def _flat(self, load: Load, file: File, symbol: Import, all_flat: bool) -> Unbound | None:
        """Binds an import that names no library."""
        name, has_host = symbol.name, load.entry.role is not Role.EXECUTABLE
        if has_host and self._plan.host_exports(name):
            return None
        if self._is_defined(load, file, symbol):
            return None
        if version := system.introduced_anywhere(name):
            return Unbound(load, file, symbol, Reason.TOO_NEW, introduced=version)
        # A weak definition is always one that the linker saw, as is any with -flat_namespace.
        seen = all_flat or symbol.ordinal == WEAK_ORDINAL
        linked, nearby = load.system_libraries, self._system_libraries
        chance = system_chance(name, linked, nearby, linker_saw=seen, has_host=has_host)
        if chance is Chance.SURE:
            return None
        unloaded = self._anywhere.find(name) if symbol.ordinal < EXECUTABLE_ORDINAL else None
        if unloaded and chance is Chance.NONE:
            is_sure = self._usage(unloaded) is Usage.FOREIGN
            reason = Reason.NOT_LOADED if is_sure else Reason.PERHAPS_NOT_LOADED
            return Unbound(load, file, symbol, reason, unloaded.name, unloaded)
        return Unbound(load, file, symbol, _REASONS[chance])

    def _is_defined(self, load: Load, file: File, symbol: Import) -> bool:
        """Whether a file in which dyld looks for this kind of import has it, or may have it."""
        name = symbol.name
        if symbol.ordinal == SELF_ORDINAL:
            return self._provides(load, file, name)
        if symbol.ordinal == EXECUTABLE_ORDINAL:
            if load.entry.role is Role.EXECUTABLE:
                return bool(self._exports.find(load.entry.file, name))
            return bool(self._programs.find(name))
        if symbol.ordinal == WEAK_ORDINAL and (
            self._exports.find(file, name) or _links_unseen_library(load)
        ):
            return True
        exporter = self._anywhere.find(name)
        if exporter is None or exporter.path in load.images:
            return exporter is not None
        # Other code may have opened it first. What a program or a plug-in's host opens is unknown.
        if load.entry.role is not Role.MODULE or self._may_be_opened(exporter):
            return True
        in_load = (self._exports.find(each, name) for each in load.images.values())
        return bool(self._opened.find(name)) or any(in_load)

    def _may_be_opened(self, file: File) -> bool:
        return self._usage(file) not in (Usage.FOREIGN, Usage.UNMENTIONED)

    def _usage(self, file: File) -> Usage:
        """The surest among the entry points that reach it. Unread code is taken to open it."""
        if file.path not in self._usages:
            is_read = self._plan.reads_code and self._plan.tree.owns(file)
            loads = self._prediction.loads_of(file) if is_read else ()
            usages = (self._plan.usage(load.entry) for load in loads)
            self._usages[file.path] = max(usages, default=Usage.CERTAIN)
        return self._usages[file.path]

    @cached_property
    def _opened(self) -> Exporters:
        return Exporters(filter(self._may_be_opened, self._files), self._exports)

    @cached_property
    def _system_libraries(self) -> set[str]:
        return {path for load in self._prediction.loads for path in load.system_libraries}


def _links_unseen_library(load: Load) -> bool:
    """Whether the host or the environment is trusted to supply one of the load's libraries."""
    return not all(map(is_system_path, load.system_libraries))
