"""Accounts for each native file of one jar: it is opened, missed, absent or left unexplained."""

from dataclasses import dataclass, field
from posixpath import basename, dirname
from typing import NamedTuple

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.classpath import resource_name
from mac_artifact_check._evaluators.jvm.library_names import (
    compressed_key,
    has_arm64,
    has_mac_name,
    is_for_macos,
    is_program,
    library_key,
)
from mac_artifact_check._evaluators.jvm.trace import Trace
from mac_artifact_check._formats.jar import NESTED, is_native, is_packed
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.jvm.analysis import Analysis
from mac_artifact_check._loaders.jvm.components import Component, Components
from mac_artifact_check._loaders.jvm.lookups import LoaderLookups, MissedLibrary, asked_in_vain
from mac_artifact_check._loaders.jvm.unexplained import Unserved, sort_out
from mac_artifact_check._loaders.plan import Opening, Role, Usage
from mac_artifact_check._platforms import platform_in


class OpenedFile(NamedTuple):
    file: File  # as the jar has it
    opening: Opening
    component: Component
    role: Role


class JarMiss(NamedTuple):
    """A miss that is this jar's to mend."""

    miss: MissedLibrary
    file: File  # the arm64 build that is passed over, or else another platform's
    component: Component


@dataclass
class Inventory:
    opened: dict[str, OpenedFile] = field(default_factory=dict)  # by File.name
    traced: set[str] = field(default_factory=set)  # the names that some evaluation accounts for
    misses: list[JarMiss] = field(default_factory=list)
    unserved: list[Unserved] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


def take_inventory(package: Package, analysis: Analysis, components: Components) -> Inventory:
    builder = _InventoryBuilder(package, analysis, components)
    for lookups in analysis.lookups:
        builder.add_picks(lookups)
    for lookups in analysis.lookups:
        builder.add_misses(lookups)
    builder.add_the_rest()
    builder.add_asked_in_vain()
    return builder.inventory


class _InventoryBuilder:
    def __init__(self, package: Package, analysis: Analysis, components: Components) -> None:
        self._package, self._analysis, self._components = package, analysis, components
        self._natives = analysis.class_path.natives
        self._picked = {name for lookups in analysis.lookups for name in lookups.picked}
        self.inventory = Inventory()

    def _add(
        self, file: File, opening: Opening, component: Component, role: Role = Role.MODULE
    ) -> None:
        role = Role.EXECUTABLE if is_program(file) else role
        self.inventory.opened.setdefault(file.name, OpenedFile(file, opening, component, role))

    def add_picks(self, lookups: LoaderLookups) -> None:
        for resource, evaluation in lookups.picked.items():
            if file := self._analysis.native_of(self._package, resource):
                self.inventory.traced.add(file.name)
                here, component = evaluation.here, self._components.of(file, lookups.loader)
                is_loaded = resource in here.loaded or resource in here.refused
                if self._is_for_another_system(file):
                    self._add(file, JarDoubt.ONE_SYSTEM_HELPER, component)
                elif is_loaded or not here.loaded or (file.macho and _comes_last(resource, here)):
                    self._add(file, Usage.CERTAIN, component)
                elif not self._analysis.layout.is_linked(file):
                    self._add(file, JarDoubt.EXTRACTED_ONLY, component, Role.LIBRARY)

    def _is_for_another_system(self, file: File) -> bool:
        """Whether it is a helper for one system, whose loader tries it on all of them."""
        if file.content not in (Content.ELF, Content.PE) or self._package.claims.arm64:
            return False
        key = library_key(file.path)
        kinds = {each.content for each in self._natives.values() if library_key(each.path) == key}
        return len(kinds) == 1 and not has_mac_name(file)

    def add_misses(self, lookups: LoaderLookups) -> None:
        reported = {each.file.name for each in self.inventory.misses}
        for miss in lookups.misses.values():
            if miss.present in self._picked:
                if (
                    not miss.witness
                    or miss.witness in self._picked
                    or self._is_served(miss.witness)
                ):
                    continue
                miss = miss._replace(present="")  # it is another copy of the library's
            file = self._analysis.native_of(self._package, miss.present or miss.witness)
            if file and file.name not in reported:
                asked_as = miss.asked[0] if miss.is_left_behind else ""
                component = self._components.of(file, lookups.loader, asked_as)
                self.inventory.misses.append(JarMiss(miss, file, component))
                self.inventory.traced.add(file.name)
                if miss.present:  # so that one run shows what would fail once it is moved
                    self._add(file, Usage.CERTAIN, component)

    def _is_served(self, witness: str) -> bool:
        """Whether a loader that finds this build elsewhere finds an arm64 one here."""
        key = library_key(witness)
        return any(
            library_key(name) == key
            and has_arm64(self._natives[name])
            and (
                witness in lookups.seen_elsewhere
                or dirname(dirname(name)) == dirname(dirname(witness))
            )
            for lookups in self._analysis.lookups
            for name in lookups.picked
        )

    def add_the_rest(self) -> None:
        """Judge by their names and bytes the files that no understood loader accounts for."""
        inventory, analysis = self.inventory, self._analysis
        natives = [file for file in self._package.files.values() if is_native(file)]
        traced = [file for file in natives if file.name in inventory.traced]
        keys, traced_folders = (
            {library_key(f.path) for f in traced},
            {dirname(f.path) for f in traced},
        )
        witnesses = {name for lookups in analysis.lookups for name in lookups.seen_elsewhere}
        missed_folders = {dirname(each.file.path) for each in inventory.misses}
        rest = [
            file
            for file in natives
            if file.name not in inventory.traced
            and (
                has_arm64(file)
                or not (
                    resource_name(file) in witnesses
                    or library_key(file.path) in keys
                    or dirname(file.path) in missed_folders
                )
            )
        ]
        entries, unserved = sort_out(rest, self._package, analysis.class_path)
        if compressed := self._compressed_builds(unserved):
            inventory.gaps.append(Gap(Unchecked.COMPRESSED_LIBRARY, compressed))
            held = set(map(compressed_key, compressed))
            unserved = [each for each in unserved if library_key(each.files[0].path) not in held]
        with_programs = {_archive(file) for file, _ in entries if is_program(file)}
        taken = {(library_key(file.path), is_program(file)) for file in traced}
        misplaced = {dirname(each.file.path) for each in inventory.misses if each.miss.present}
        unsure = []
        for file, opening in entries:
            is_beside = dirname(file.path) in traced_folders and analysis.layout.is_linked(file)
            if is_beside and not inventory.misses:
                continue
            component = self._components.of(file)
            if (library_key(file.path), is_program(file)) in taken:
                self._add(file, JarDoubt.SPARE_COPY, component)
            elif is_packed(file) and _archive(file) in with_programs and not is_program(file):
                self._add(file, JarDoubt.NEED_UNKNOWN, component, Role.LIBRARY)
            else:
                self._add(file, opening, component)
                unsure += [] if dirname(file.path) in misplaced else [file.name]
        inventory.unserved = [
            each._replace(component=self._components.of(each.files[0])) for each in unserved
        ]
        if unsure:
            has_loader = analysis.lookups or analysis.exhausted
            kind = Unchecked.LOADER_NOT_UNDERSTOOD if has_loader else Unchecked.NO_LOADER
            inventory.gaps.append(Gap(kind, tuple(unsure)))
        if not (
            inventory.misses
            or unserved
            or compressed
            or any(map(is_for_macos, (*natives, *self._natives.values())))
        ):
            inventory.gaps += self._without_mac_code(natives)

    def _compressed_builds(self, unserved: list[Unserved]) -> tuple[str, ...]:
        """Return the compressed files that may be the builds for Apple Silicon."""
        taken = {name for lookups in self._analysis.lookups for name in lookups.compressed}
        wanted = {library_key(each.files[0].path) for each in unserved}
        if not (taken or wanted):
            return ()
        keys = set(map(library_key, self._natives))

        def is_build(file: File, key: str) -> bool:
            if resource_name(file) in taken:
                return key in keys or ".dylib." in file.path or ".jnilib." in file.path
            named = platform_in(file.path)
            return key in wanted and (named.arm64 or named.universal) and not named.foreign

        files = self._package.files.values()
        return tuple(f.name for f in files if (key := compressed_key(f.path)) and is_build(f, key))

    def add_asked_in_vain(self) -> None:
        """List the libraries for want of which a loader fails, after it has found this jar's."""
        names = (
            asked_in_vain(evaluation, self._analysis.class_path)
            for lookups in self._analysis.lookups
            for evaluation in lookups.loader.outermost()
            if any(self._analysis.native_of(self._package, n) for n in evaluation.here.loaded)
        )
        if absent := tuple(dict.fromkeys(filter(None, names))):
            self.inventory.gaps.append(Gap(Unchecked.ASKED_IN_VAIN, absent))

    def _without_mac_code(self, natives: list[File]) -> list[Gap]:
        if natives:
            return [Gap(Unchecked.OTHER_SYSTEMS_ONLY, (basename(natives[0].name),))]
        if self._package.claims.arm64:
            return [Gap(Unchecked.NO_NATIVE_CODE)]
        parent = self._components.parent
        if parent and any(file.macho for file in parent.files.values()):
            return []  # an app keeps the libraries beside its jars, and they are checked there
        owner = self._analysis.class_path.owner
        loaders = (each.loader for each in self._analysis.lookups)
        own = [e.name for e in loaders if e.uses_jni and owner(f"{e.name}.class") is self._package]
        return [Gap(Unchecked.LIBRARY_NOT_GIVEN, (name.replace("/", "."),)) for name in own[:1]]


def _comes_last(resource: str, trace: Trace) -> bool:
    """Whether it is unpacked after every load: by then, native code can open it unseen."""
    found = list(trace.found)
    return resource in found and trace.loaded.keys() <= set(found[: found.index(resource)])


def _archive(file: File) -> str:
    return file.path.rpartition(NESTED)[0]
