"""Binds the imports of loaded images as dyld does, and keeps those that fail."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Load, Provider
from mac_artifact_check._loaders.flat_lookup import Chance, system_chance
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._loaders.prediction import Prediction
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import (
    EXECUTABLE_ORDINAL,
    SELF_ORDINAL,
    WEAK_ORDINAL,
    FileType,
    Import,
)
from mac_artifact_check._macho.trie import Export, Trie
from mac_artifact_check._macos import symbols as system
from mac_artifact_check._macos.libraries import is_system_path
from mac_artifact_check._versions import FIRST_ARM64, MacOS

# Asking every file for every flat import is quadratic, so after a while small tries are listed.
_PROBES_BEFORE_LISTING = 100_000
_SMALL_TRIE_BYTES = 1 << 16


class Reason(Enum):
    NOT_EXPORTED = auto()  # by the library that it is bound to
    TOO_NEW = auto()  # the system has it only from some version on
    NOWHERE = auto()  # a lookup that names no library, and that nothing satisfies
    PERHAPS_SYSTEM = auto()  # the same, but a linked system library may have it
    PROBABLY_SYSTEM = auto()  # the same, with a name that Apple's frameworks use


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


class Exports:
    """Each file's exports, with the trie nodes that were decoded kept for the next lookup."""

    def __init__(self) -> None:
        self._tries: dict[str, Trie] = {}

    def find(self, file: File, name: str) -> Export | None:
        if not (image := file.image):
            return None
        if not image.export_trie:
            return Export() if name in image.listed_exports else None
        if (trie := self._tries.get(file.path)) is None:
            trie = self._tries[file.path] = Trie(image.export_trie)
        return trie.find(name)


class Binder:
    def __init__(self, prediction: Prediction) -> None:
        self._prediction, self._plan = prediction, prediction.plan
        self._exports = Exports()
        self._found: set[tuple[str, str]] = set()
        self._anywhere: dict[str, bool] = {}
        self._search_order = [file for file in self._plan.tree.binaries if file.arm64]
        self._probes = 0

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
        name = symbol.name
        if load.entry.role is not Role.EXECUTABLE and self._plan.host_exports(name):
            return None
        if self._is_defined(load, file, symbol):
            return None
        if version := system.introduced_anywhere(name):
            return Unbound(load, file, symbol, Reason.TOO_NEW, introduced=version)
        # A weak definition is always one that the linker saw, as is any with -flat_namespace.
        seen = all_flat or symbol.ordinal == WEAK_ORDINAL
        chance = system_chance(name, load.system_libraries, self._system_libraries, linker_saw=seen)
        return None if chance is Chance.SURE else Unbound(load, file, symbol, _REASONS[chance])

    def _is_defined(self, load: Load, file: File, symbol: Import) -> bool:
        """Whether a file in which dyld looks for this kind of import has it, or may have it."""
        name = symbol.name
        if symbol.ordinal == SELF_ORDINAL:
            return self._provides(load, file, name)
        if symbol.ordinal == EXECUTABLE_ORDINAL:
            hosts = [load.entry.file] if load.entry.role is Role.EXECUTABLE else self._programs
            return any(self._exports.find(host, name) for host in hosts)
        if symbol.ordinal == WEAK_ORDINAL and (
            self._exports.find(file, name) or _links_unseen_library(load)
        ):
            return True
        return self._in_any_image(name)

    @cached_property
    def _programs(self) -> list[File]:
        binaries = self._plan.tree.binaries
        return [f for f in binaries if f.arm64 and f.arm64.file_type is FileType.EXECUTABLE]

    @cached_property
    def _system_libraries(self) -> set[str]:
        return {path for load in self._prediction.loads for path in load.system_libraries}

    def _in_any_image(self, name: str) -> bool:
        """Any image will do, linked or not: the package may have opened it beforehand."""
        if self._probes > _PROBES_BEFORE_LISTING and name in self._listed:
            return True
        if name not in self._anywhere:
            order = self._search_order
            index = next((i for i, f in enumerate(order) if self._exports.find(f, name)), None)
            if index:  # neighbouring imports tend to come from the same library
                order.insert(0, order.pop(index))
            self._probes += len(order) if index is None else index
            self._anywhere[name] = index is not None
        return self._anywhere[name]

    @cached_property
    def _listed(self) -> set[str]:
        """The exports of the small files, which then leave the search order."""
        names: set[str] = set()
        unlisted = {file.path: file for file in self._search_order}
        for file in self._search_order:
            if file.image and len(file.image.export_trie) <= _SMALL_TRIE_BYTES:
                with suppress(MalformedError):
                    names.update(file.image.listed_exports, Trie(file.image.export_trie))
                    del unlisted[file.path]
        self._search_order = list(unlisted.values())
        return names


def _links_unseen_library(load: Load) -> bool:
    """Whether the host or the environment is trusted to supply one of the load's libraries."""
    return not all(map(is_system_path, load.system_libraries))
