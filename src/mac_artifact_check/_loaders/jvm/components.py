"""In a fat jar: which library a native file belongs to, and whether the application uses it."""

from typing import NamedTuple

from mac_artifact_check._classfile.reader import Method
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.classpath import resource_name
from mac_artifact_check._evaluators.jvm.library_names import library_key
from mac_artifact_check._evaluators.jvm.reach import is_reached
from mac_artifact_check._evaluators.jvm.survey import Loader
from mac_artifact_check._formats.jar import NESTED
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.jvm.authorship import Authorship


class Component(NamedTuple):
    name: str = ""  # none for the jar's own code
    entries: tuple[Method, ...] = ()  # the methods that ask for its file, where they are known


class Components:
    def __init__(self, package: Package, graph: CallGraph, *, bundled: bool, sole: bool) -> None:
        """The `sole` jar in another package is what that package is there to run."""
        self._package, self._graph, self._bundled, self._sole = package, graph, bundled, sole
        self._authors = Authorship(package)
        self._is_reached: dict[tuple[Method, ...], bool] = {}

    def of(self, file: File, loader: Loader | None = None) -> Component:
        name, class_name = resource_name(file), loader.name if loader else ""
        entries = _entries_for(name, loader) if loader else ()
        if jar := _nested_jar(file.path):
            if self._authors.is_own_module(jar):
                return Component()
            known_as = self._authors.project_of(name, jar=jar)
            return Component(known_as or jar.removesuffix(NESTED).rpartition("/")[2], entries)
        if not self._is_shaded_in(name, class_name):
            return Component()
        root = self._authors.root(class_name).replace("/", ".")
        known_as = self._authors.project_of(name, class_name)
        return Component(known_as or root or library_key(name), entries)

    def may_go_unused(self, component: Component) -> bool:
        """Whether the jar may work without it. This can take a search, so ask only of a fault."""
        if not component.name or self._bundled:
            return self._bundled and bool(component.name or not self._sole)
        if not (self._authors.own_roots or self._is_application):
            return False  # it is there to export what it shades
        if (entries := component.entries) not in self._is_reached:
            self._is_reached[entries] = is_reached(self._graph, entries, self._is_own)
        return not self._is_reached[entries]

    @property
    def _is_application(self) -> bool:
        return any(path.startswith(("BOOT-INF/", "WEB-INF/")) for path in self._package.files)

    def _is_own(self, class_name: str) -> bool:
        file = self._graph.class_path.resources[f"{class_name}.class"]
        if jar := _nested_jar(file.path):
            return self._authors.is_own_module(jar)
        return self._authors.is_own(class_name)

    def _is_shaded_in(self, resource: str, loader: str) -> bool:
        authors = self._authors
        if len(authors.roots) < 2 or self._package.claims.arm64:
            return False
        is_relocated = authors.is_relocated(loader or resource)
        if authors.is_named_after_project(resource.rpartition("/")[2]) and not is_relocated:
            return False
        if loader and authors.root(loader) in authors.roots:
            return not authors.is_own(loader)
        return is_relocated or (authors.is_fat and not authors.is_named_after_project(resource))


def _entries_for(resource: str, loader: Loader) -> tuple[Method, ...]:
    """Return the entries that, on a Mac, ask for this library or fail for lack of it."""
    key = library_key(resource)
    return tuple(
        each.entry
        for each in loader.evaluations
        if key in map(library_key, each.here.requests)
        or (each.here.failure and any(resource in trace.found for trace in each.elsewhere))
    ) or tuple(loader.starts)


def _nested_jar(path: str) -> str:
    """Return the path, with its `!/`, of the innermost jar that holds a file."""
    lower = path.lower()
    end = max(lower.rfind(f".jar{NESTED}"), lower.rfind(f".war{NESTED}"))
    return path[: end + len(f".jar{NESTED}")] if end >= 0 else ""
