"""In a fat jar: which library a native file belongs to, and whether the application uses it."""

from posixpath import basename, splitext
from typing import NamedTuple

from mac_artifact_check._classfile.reader import Method
from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.classpath import resource_name
from mac_artifact_check._evaluators.jvm.library_names import library_key, library_words
from mac_artifact_check._evaluators.jvm.reach import is_reached
from mac_artifact_check._evaluators.jvm.survey import Loader
from mac_artifact_check._formats.jar import NESTED
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.jvm.authorship import Authorship


class Component(NamedTuple):
    name: str = ""  # none for the jar's own code
    entries: tuple[Method, ...] = ()  # the methods that ask for its file, where they are known


class Components:
    def __init__(self, package: Package, graph: CallGraph, parent: Package | None) -> None:
        """`parent` is the wheel or archive that the jar came in, if any."""
        self._package, self._graph, self.parent = package, graph, parent
        self._main_jars = _main_jars(parent) if parent else []
        self._authors = Authorship(package)
        self._is_reached: dict[tuple[Method, ...], bool | None] = {}

    def of(self, file: File, loader: Loader | None = None, asked_as: str = "") -> Component:
        """`asked_as` is the loader's name for the file, where that is another library name."""
        name, class_name = resource_name(file), loader.name if loader else ""
        entries = _entries_for(asked_as or name, loader) if loader else ()
        if jar := _nested_jar(file.path):
            if self._authors.is_own_module(jar):
                return Component()
            known_as = self._authors.project_of(name, jar=jar)
            return Component(known_as or jar.removesuffix(NESTED).rpartition("/")[2], entries)
        if not self._is_shaded_in(name, class_name):
            return Component(entries=entries if self.parent else ())
        root = self._authors.root(class_name).rstrip("/").replace("/", ".")
        known_as = self._authors.project_of(name, class_name)
        return Component(known_as or root or "-".join(library_words(name)), entries)

    def why_spare(self, component: Component) -> JarDoubt | None:
        """Why the jar may work without it. This can take a search, so ask only of a fault."""
        if not component.name and (not self.parent or self._package in self._main_jars):
            return None
        if self.parent and not self._main_jars:
            return JarDoubt.BUNDLED
        if not (self.parent or self._authors.own_roots or self._is_application):
            return None  # it is there to export what it shades
        if (entries := component.entries) not in self._is_reached:
            is_own = self._starts_the_parent if self.parent else self._is_own
            self._is_reached[entries] = is_reached(self._graph, entries, is_own)
        if self._is_reached[entries] is None:
            return JarDoubt.BUNDLED_PAST_BOUND
        return None if self._is_reached[entries] else JarDoubt.BUNDLED

    def _starts_the_parent(self, method: Method) -> bool:
        owner, name, _ = method.member
        return name == "main" and self._graph.class_path.owner(f"{owner}.class") in self._main_jars

    @property
    def _is_application(self) -> bool:
        return any(path.startswith(("BOOT-INF/", "WEB-INF/")) for path in self._package.files)

    def _is_own(self, method: Method) -> bool:
        class_name = method.member.owner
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


def _main_jars(parent: Package) -> list[Package]:
    """Return the jars that a package is there to run: its only one, or those it is named after."""
    jars = [jar for jar in parent.nested if not jar.skip_reason]
    name = basename(parent.origin.name)
    stems = {jar: splitext(basename(jar.origin.name))[0] for jar in jars}
    return [j for j in jars if not jars[1:] or name.startswith((f"{stems[j]}.", f"{stems[j]}-"))]


def _entries_for(resource: str, loader: Loader) -> tuple[Method, ...]:
    """Return the entries that, on a Mac, take this library or fail for lack of it.

    One that asks in vain and carries on is left out: that is how a fallback to Java looks.
    """
    key = library_key(resource)
    concerned = [
        each
        for each in loader.evaluations
        if key in map(library_key, each.here.requests)
        or (each.here.failure and any(resource in trace.found for trace in each.elsewhere))
    ]
    if not concerned:
        return tuple(loader.starts)
    return tuple(
        each.entry
        for each in concerned
        if each.here.failure or key in map(library_key, each.here.found.keys() - each.here.refused)
    )


def _nested_jar(path: str) -> str:
    """Return the path, with its `!/`, of the innermost jar that holds a file."""
    lower = path.lower()
    end = max(lower.rfind(f".jar{NESTED}"), lower.rfind(f".war{NESTED}"))
    return path[: end + len(f".jar{NESTED}")] if end >= 0 else ""
