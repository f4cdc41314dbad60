"""What the JVM would open in each jar, and where the files would lie when it does."""

from collections.abc import Sequence
from functools import cache, cached_property
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._classfile.reader import Access
from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.survey import takes_nothing
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.dyld import Load
from mac_artifact_check._loaders.jvm.analysis import Analysis, analyse
from mac_artifact_check._loaders.jvm.components import Component, Components
from mac_artifact_check._loaders.jvm.grouping import class_paths, is_intel_build, other_versions
from mac_artifact_check._loaders.jvm.inventory import Inventory, take_inventory
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Plan, Role, Suppliers, Usage
from mac_artifact_check._loaders.prediction import predict

_JDK_LIBRARIES = {
    f"lib{name}.dylib" for name in ("jvm", "java", "jawt", "awt", "jli", "net", "nio")
}
_JVM_EXPORTS = ("_JNI_", "_JVM_", "_JNU_", "_JAWT_", "_jio_")


class DirectMapping(NamedTuple):
    class_name: str
    methods: tuple[str, ...]
    library: File
    component: Component


class LoaderCall(NamedTuple):
    """A method that takes no arguments and loads some of a jar's native files."""

    class_name: str  # with dots
    method: str
    component: Component


class JarPlan(Plan):
    def __init__(
        self, package: Package, analysis: Analysis, components: Components, inventory: Inventory
    ) -> None:
        self._analysis, self._components, self._inventory = analysis, components, inventory
        self.class_path = analysis.class_path
        self.misses, self.unserved = inventory.misses, inventory.unserved
        entries = [
            EntryPoint(analysis.layout.place(file), role, component.name)
            for file, _, component, role in inventory.opened.values()
        ]
        super().__init__(package, analysis.layout.tree(package), entries)
        self.gaps += inventory.gaps

    def why_spare(self, component: Component) -> JarDoubt | None:
        return self._components.why_spare(component)

    def opening(self, entry: EntryPoint) -> Opening:
        if (opened := self._inventory.opened.get(entry.file.name)) is None:
            return JarDoubt.NEED_UNKNOWN
        if doubt := self.why_spare(opened.component):
            return doubt
        if entry.role is Role.EXECUTABLE and opened.opening is Usage.CERTAIN:
            if self._links_another_jar:
                return JarDoubt.STARTED_ELSEWHERE
            if entry.file.name not in self._inventory.traced and self._working - {entry.file.name}:
                return JarDoubt.SIDE_PROGRAM
        return opened.opening

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        return self._analysis.layout.loaded_before(install_name, entry.file)

    def host_exports(self, symbol: str) -> bool:
        return symbol.startswith(_JVM_EXPORTS)

    def host_provides(self, link: str) -> bool:
        return link.startswith("@rpath/") and basename(link) in _JDK_LIBRARIES

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        return self._other_jars

    def symbol_suppliers(
        self, symbols: Sequence[str], importers: Sequence[File]
    ) -> Suppliers | None:
        return self._other_jars

    @cached_property
    def _other_jars(self) -> Suppliers | None:
        """A loader that was not followed may load the library from a jar that was not given."""
        picks = (each for lookups in self._analysis.lookups for each in lookups.picked.values())
        is_followed = self._inventory.traced and not any(each.here.loads_unseen for each in picks)
        return None if is_followed else Suppliers(JarDoubt.OTHER_JAR)

    @property
    def lacks_loader(self) -> bool:
        """Whether it has Mac code that no loader on the class path was seen to ask for."""
        kinds = (Unchecked.NO_LOADER, Unchecked.LOADER_SET_ASIDE, Unchecked.LOADER_NOT_UNDERSTOOD)
        return any(gap.kind in kinds for gap in self.gaps)

    @cached_property
    def lacks_library(self) -> bool:
        """Whether one of its files links a library that another jar may hold."""
        links = (miss.link.name for load in self._loads for miss in load.misses if miss.macos)
        return any(link.startswith("@") for link in links)

    @cached_property
    def _loads(self) -> list[Load]:
        return predict(self).loads

    @cached_property
    def _working(self) -> set[str]:
        """The names of the programs that start and the libraries that load."""
        loads = (load for load in self._loads if load.entry.role is not Role.LIBRARY)
        return {load.entry.file.name for load in loads if load.succeeds and load.entry.file.arm64}

    @cached_property
    def _links_another_jar(self) -> bool:
        own = [file.arm64 for file in self.package.files.values() if file.arm64]
        others = (f.arm64 for name, f in self.class_path.natives.items() if not self._own(name))
        links = {link.name for image in own for link in image.links}
        return any(image.install_name in links for image in others if image)

    @cached_property
    def loader_calls(self) -> list[LoaderCall]:
        """The calls by which a real JVM would load this jar's native files."""
        calls: dict[tuple[str, str], LoaderCall] = {}
        for lookups in self._analysis.lookups:
            names = (*lookups.picked, *lookups.seen_elsewhere)
            wanted = {name: file for name in names if (file := self._own(name))}
            for evaluation in sorted(lookups.loader.outermost(), key=lambda e: not e.here.failure):
                found = dict.fromkeys(name for trace in evaluation.traces for name in trace.found)
                if takes_nothing(evaluation.entry) and (
                    files := [wanted.pop(name) for name in found if name in wanted]
                ):
                    owner, name, _ = evaluation.entry.member
                    component = self._components.of(files[0], lookups.loader)
                    calls[owner, name] = LoaderCall(owner.replace("/", "."), name, component)
        return list(calls.values())

    @cached_property
    def direct_mappings(self) -> list[DirectMapping]:
        """The classes that JNA binds, method by method, to a library in this jar."""
        mappings = {}
        for lookups in self._analysis.lookups:
            for binding in (b for each in lookups.picked.values() for b in each.here.bindings):
                bound = self.class_path.find_class(binding.class_name)
                if bound and (file := self._own(binding.resource)):
                    native = (m for m in bound.methods.values() if m.access & Access.NATIVE)
                    mappings[binding] = DirectMapping(
                        bound.name,
                        tuple(dict.fromkeys(method.member.name for method in native)),
                        self._analysis.layout.place(file),
                        self._components.of(file, lookups.loader),
                    )
        return list(mappings.values())

    def _own(self, resource: str) -> File | None:
        return self._analysis.native_of(self.package, resource)


def plan_jars(
    packages: Sequence[Package], companions: Sequence[Package], parent: Package | None = None
) -> list[JarPlan]:
    """Return a plan for each jar. Another platform's skipped jar is welcome among the companions.

    `parent` is the package that the jars came in, which may never use them.
    """
    analysed, plans = cache(analyse), []
    for package, path in zip(packages, class_paths(packages, companions), strict=True):
        is_intel = is_intel_build(package, [*packages, *companions])
        analysis = analysed(() if is_intel else path)
        components = Components(package, analysis.graph, parent)
        inventory = Inventory() if is_intel else take_inventory(package, analysis, components)
        inventory.gaps = [_with_cause(gap, package, companions) for gap in inventory.gaps]
        plans.append(JarPlan(package, analysis, components, inventory))
    return plans


def _with_cause(gap: Gap, package: Package, companions: Sequence[Package]) -> Gap:
    """Do not ask for the loader's jar as if none were given, when it is of another version."""
    if gap.kind is Unchecked.NO_LOADER and (set_aside := other_versions(package, companions)):
        return Gap(Unchecked.LOADER_SET_ASIDE, gap.names, set_aside)
    return gap
