"""What the JVM would open in each jar, and where the files would lie when it does."""

from collections.abc import Sequence
from functools import cached_property
from posixpath import basename, dirname
from typing import NamedTuple

from mac_artifact_check._classfile.reader import Access
from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.classpath import ClassPath, resource_name
from mac_artifact_check._evaluators.jvm.library_names import (
    has_arm64,
    has_mac_name,
    is_for_macos,
    library_key,
)
from mac_artifact_check._evaluators.jvm.survey import Survey, takes_nothing
from mac_artifact_check._formats.jar import is_native
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.jvm.components import Component, Components
from mac_artifact_check._loaders.jvm.grouping import class_paths
from mac_artifact_check._loaders.jvm.layout import Layout
from mac_artifact_check._loaders.jvm.lookups import LoaderLookups, MissedLibrary, judge
from mac_artifact_check._loaders.jvm.unexplained import Unserved, sort_out
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Plan, Role, Suppliers, Usage
from mac_artifact_check._macho.facts import FileType

_JDK_LIBRARIES = {
    f"lib{name}.dylib" for name in ("jvm", "java", "jawt", "awt", "jli", "net", "nio")
}
_JVM_EXPORTS = ("_JNI_", "_JVM_", "_JNU_", "_JAWT_", "_jio_")


class JarMiss(NamedTuple):
    """A miss that is this jar's to mend."""

    miss: MissedLibrary
    file: File  # the arm64 build that is passed over, or else another platform's
    component: Component


class DirectMapping(NamedTuple):
    class_name: str
    methods: tuple[str, ...]
    library: File
    component: Component


class _Analysis:
    """One class path's, shared by the jars on it."""

    def __init__(self, packages: Sequence[Package]) -> None:
        self.class_path = ClassPath(packages)
        self.survey = Survey(self.class_path)
        self.verdicts = [judge(loader, self.class_path) for loader in self.survey.loaders]
        self.picked = {name for verdict in self.verdicts for name in verdict.picked}
        self.layout = Layout(self.class_path, self.verdicts)


class JarPlan(Plan):
    def __init__(self, package: Package, analysis: _Analysis, *, bundled: bool, sole: bool) -> None:
        self.class_path = analysis.class_path
        self._analysis, self._layout = analysis, analysis.layout
        self._components = Components(package, self.class_path, bundled=bundled, sole=sole)
        self._entries: dict[str, tuple[EntryPoint, Opening]] = {}  # by File.name
        self._traced: set[str] = set()
        super().__init__(package, self._layout.tree(package), [])
        self.faults: list[JarMiss] = []
        for verdict in analysis.verdicts:
            self._add_picks(verdict)
        for verdict in analysis.verdicts:
            self._add_faults(verdict)
        self.unserved: list[Unserved] = []
        self._add_the_rest()
        self.entries = [entry for entry, _ in self._entries.values()]

    def opening(self, entry: EntryPoint) -> Opening:
        known = self._entries.get(entry.file.name)
        return known[1] if known else JarDoubt.NEED_UNKNOWN

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        return self._layout.loaded_before(install_name, entry.file)

    def host_exports(self, symbol: str) -> bool:
        return symbol.startswith(_JVM_EXPORTS)

    def host_provides(self, link: str) -> bool:
        return link.startswith("@rpath/") and basename(link) in _JDK_LIBRARIES

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        return self._other_jars

    def symbol_suppliers(self, symbols: Sequence[str]) -> Suppliers | None:
        return self._other_jars

    @cached_property
    def _other_jars(self) -> Suppliers | None:
        """A loader that was not followed may load the library from a jar that was not given."""
        picks = (each for verdict in self._analysis.verdicts for each in verdict.picked.values())
        is_followed = self._traced and not any(each.here.loads_unseen for each in picks)
        return None if is_followed else Suppliers(JarDoubt.OTHER_JAR)

    @cached_property
    def loader_entries(self) -> Sequence[tuple[str, str, str]]:
        """Class (with dots), method and descriptor of each entry that loads this jar's natives."""
        entries = []
        for loader, verdict in zip(
            self._analysis.survey.loaders, self._analysis.verdicts, strict=True
        ):
            wanted = {
                name for name in (*verdict.picked, *verdict.seen_elsewhere) if self._own(name)
            }
            for evaluation in sorted(loader.outermost(), key=lambda each: not each.here.failure):
                reached = wanted & {name for trace in evaluation.traces for name in trace.found}
                if reached and takes_nothing(evaluation.entry):
                    wanted -= reached
                    owner, name, descriptor = evaluation.entry.member
                    entries.append((owner.replace("/", "."), name, descriptor))
        return list(dict.fromkeys(entries))

    @cached_property
    def direct_mappings(self) -> list[DirectMapping]:
        """The classes that JNA binds, method by method, to a library in this jar."""
        mappings = {}
        for verdict in self._analysis.verdicts:
            for binding in (b for each in verdict.picked.values() for b in each.here.bindings):
                bound = self.class_path.find_class(binding.class_name)
                if bound and (file := self._own(binding.resource)):
                    names = [
                        m.member.name for m in bound.methods.values() if m.access & Access.NATIVE
                    ]
                    component = self._components.of(file, verdict.loader)
                    placed = self._layout.place(file)
                    mappings[binding] = DirectMapping(
                        bound.name, tuple(dict.fromkeys(names)), placed, component
                    )
        return list(mappings.values())

    @cached_property
    def _links_another_jar(self) -> bool:
        own = [file.arm64 for file in self.package.files.values() if file.arm64]
        others = (f.arm64 for name, f in self.class_path.natives.items() if not self._own(name))
        links = {link.name for image in own for link in image.links}
        return any(image.install_name in links for image in others if image)

    def _own(self, resource: str) -> File | None:
        file = self.class_path.natives.get(resource)
        return file if file and self.class_path.owner(resource) is self.package else None

    def _add(
        self, file: File, opening: Opening, component: Component, role: Role = Role.MODULE
    ) -> None:
        if file.image and file.image.file_type is FileType.EXECUTABLE:
            role = Role.EXECUTABLE
            opening = JarDoubt.STARTED_ELSEWHERE if self._links_another_jar else opening
        opening = JarDoubt.BUNDLED if component.may_go_unused else opening
        entry = EntryPoint(self._layout.place(file), role, component.name)
        self._entries.setdefault(file.name, (entry, opening))

    def _add_picks(self, verdict: LoaderLookups) -> None:
        for resource, evaluation in verdict.picked.items():
            if file := self._own(resource):
                self._traced.add(file.name)
                here, component = evaluation.here, self._components.of(file, verdict.loader)
                if self._is_for_another_system(file):
                    self._add(file, JarDoubt.ONE_SYSTEM_HELPER, component)
                elif resource in here.loaded or resource in here.refused or not here.loaded:
                    self._add(file, Usage.CERTAIN, component)
                elif not self._layout.is_linked(file):
                    self._add(file, JarDoubt.EXTRACTED_ONLY, component, Role.LIBRARY)

    def _is_for_another_system(self, file: File) -> bool:
        """A helper for one system, whose loader tries it on all: its callers expect the failure."""
        if file.content not in (Content.ELF, Content.PE) or self.package.claims.arm64:
            return False
        key, natives = library_key(file.path), self.class_path.natives.values()
        kinds = {each.content for each in natives if library_key(each.path) == key}
        return len(kinds) == 1 and not has_mac_name(file)

    def _add_faults(self, verdict: LoaderLookups) -> None:
        reported = {fault.file.name for fault in self.faults}
        for miss in verdict.misses.values():
            if miss.present in self._analysis.picked:
                if miss.witness in self._analysis.picked or self._is_served(miss.witness):
                    continue
                miss = miss._replace(present="")  # it is another copy of the library's
            file = self._own(miss.present or miss.witness)
            if file and file.name not in reported:
                component = self._components.of(file, verdict.loader)
                self.faults.append(JarMiss(miss, file, component))
                self._traced.add(file.name)
                if miss.present:  # so that one run shows what would fail once it is moved
                    self._add(file, Usage.CERTAIN, component)

    def _is_served(self, witness: str) -> bool:
        """Whether a loader that finds this build elsewhere finds an arm64 one here."""
        key = library_key(witness)
        return any(
            library_key(name) == key
            and has_arm64(self.class_path.natives[name])
            and (
                witness in verdict.seen_elsewhere
                or dirname(dirname(name)) == dirname(dirname(witness))
            )
            for verdict in self._analysis.verdicts
            for name in verdict.picked
        )

    def _add_the_rest(self) -> None:
        """Judge by their names and bytes the files that no understood loader accounts for."""
        natives = [file for file in self.package.files.values() if is_native(file)]
        traced = [file for file in natives if file.name in self._traced]
        keys = {library_key(file.path) for file in traced}
        witnesses = {name for verdict in self._analysis.verdicts for name in verdict.seen_elsewhere}
        folders = {dirname(fault.file.path) for fault in self.faults}
        rest = [
            file
            for file in natives
            if file.name not in self._traced
            and resource_name(file) not in witnesses
            and (
                has_arm64(file)
                or (library_key(file.path) not in keys and dirname(file.path) not in folders)
            )
        ]
        entries, unserved = sort_out(rest, self.package, self.class_path)
        unsure, traced_folders = [], {dirname(file.path) for file in traced}
        for file, opening in entries:
            if (
                dirname(file.path) in traced_folders
                and self._layout.is_linked(file)
                and not self.faults
            ):
                continue
            is_spare = library_key(file.path) in keys
            self._add(file, JarDoubt.SPARE_COPY if is_spare else opening, self._components.of(file))
            unsure += [] if is_spare or dirname(file.path) in folders else [file]
        self.unserved = [
            Unserved(*each[:2], self._components.of(each.files[0])) for each in unserved
        ]
        self._note_gaps(unsure, natives)

    def _note_gaps(self, unsure: list[File], natives: list[File]) -> None:
        survey = self._analysis.survey
        if unsure:
            has_loader = survey.loaders or survey.exhausted
            kind = Unchecked.LOADER_NOT_UNDERSTOOD if has_loader else Unchecked.NO_LOADER
            self.gaps.append(Gap(kind, tuple(file.name for file in unsure)))
        if self.faults or self.unserved or any(map(is_for_macos, self.class_path.natives.values())):
            return
        own = (
            each
            for each in survey.loaders
            if self.class_path.owner(f"{each.name}.class") is self.package
        )
        if natives:
            self.gaps.append(Gap(Unchecked.OTHER_SYSTEMS_ONLY, (basename(natives[0].name),)))
        elif self.package.claims.arm64:
            self.gaps.append(Gap(Unchecked.NO_NATIVE_CODE))
        elif loader := next((each for each in own if each.uses_jni), None):
            self.gaps.append(Gap(Unchecked.LIBRARY_NOT_GIVEN, (loader.name.replace("/", "."),)))


def plan_jars(
    packages: Sequence[Package], companions: Sequence[Package], *, bundled: bool = False
) -> list[JarPlan]:
    """One plan for each package. Another platform's skipped jar is welcome among the companions.

    `bundled` says that the jars came inside another package, which may never use them.
    """
    paths = class_paths(packages, [each for each in companions if each.format == "jar"])
    analyses = {path: _Analysis(path) for path in dict.fromkeys(paths)}
    return [
        JarPlan(package, analyses[path], bundled=bundled, sole=len(packages) == 1)
        for package, path in zip(packages, paths, strict=True)
    ]
