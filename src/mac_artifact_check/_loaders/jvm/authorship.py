"""Which classes of a fat jar are the project's own, and which project the others come from."""

import re
from collections import Counter
from functools import cached_property
from posixpath import dirname

from mac_artifact_check._evaluators.jvm.classpath import resource_name
from mac_artifact_check._formats.jar import NESTED
from mac_artifact_check._formats.jar_metadata import (
    MavenProject,
    coordinates,
    manifest,
    maven_projects,
)
from mac_artifact_check._formats.package import Package

_COMMON_WORD = re.compile(r"all|api|app|com|core|java|jdbc|jni|lib|native|net|org|shaded|uber")
_SHADING_FOLDER = re.compile(
    r".*?(?:^|/)(?:shaded?|shadow|repackaged|relocated|third_?party|vendor)/"
)
_RENAMED_PACKAGE = re.compile(r"(.*?/)(?:\w+_(?:embedded|shaded)|shaded_\w+)/")
_INNER_DOMAIN = re.compile(r"(.+?/)(?:com|org)/\w+/")
_SHARED_ROOT = re.compile(r"(?:(?:com|io)/github|org/(?:apache|eclipse)|com/(?:google|sun))/")


def _words(name: str) -> list[str]:
    """Return the words that tell one project's name from another's."""
    words = re.findall(r"[a-z][a-z0-9]{2,}", name.lower())
    return [word for word in words if not _COMMON_WORD.fullmatch(word)]


def _top(package: str) -> str:
    return "/".join(package.split("/")[: 3 if _SHARED_ROOT.match(package) else 2])


class Authorship:
    """Sorts one jar's classes by root: the top package of a project, such as `org/sqlite`.

    Own code is the root of the main class, the one that is named after the project or its Maven
    group, and those of the group's other modules. Relocated code is never own code.
    """

    def __init__(self, package: Package) -> None:
        self._package = package
        self._artifact = package.claims.project.rpartition(":")[2]
        self._roots_by_package: dict[str, str] = {}

    def root(self, class_name: str) -> str:
        package = dirname(class_name)
        if package not in self._roots_by_package:
            prefix = self._relocation(f"{package}/")
            rest = package[len(prefix) :]
            is_whole_name = not prefix or rest.startswith(("com/", "org/", "io/", "net/"))
            self._roots_by_package[package] = prefix + (
                _top(rest) if is_whole_name else rest.partition("/")[0]
            )
        return self._roots_by_package[package]

    def is_own(self, class_name: str) -> bool:
        return self.root(class_name) in self.own_roots

    def is_own_module(self, jar: str) -> bool:
        """Whether a nested jar, given with its `!/`, is of the project's own Maven group."""
        groups = {each.group for each in maven_projects(self._package, jar)}
        return groups == {self._group}

    def is_named_after_project(self, text: str) -> bool:
        return any(word in text.lower() for word in _words(self._artifact))

    def is_relocated(self, name: str) -> bool:
        return bool(self._relocation(name))

    def project_of(self, *clues: str, jar: str = "") -> str:
        """Return the Maven coordinates of a nested jar, or of the project that the clues name."""
        projects = maven_projects(self._package, jar) if jar else self._foreign
        if not jar or projects[1:]:
            text = " ".join((jar, *clues)).lower()
            projects = [p for p in projects if _names(text, p)]
        best = max(projects, key=lambda each: len(_words(each.artifact)), default=None)
        return coordinates(self._package, best) if best else ""

    @property
    def is_fat(self) -> bool:
        """Whether it says that it holds other projects, or is a whole application."""
        return bool(self._foreign) or "main-class" in manifest(self._package)

    @cached_property
    def roots(self) -> Counter[str]:
        """How many classes each root has, outside the nested jars."""
        roots: Counter[str] = Counter()
        for package, count in self._packages.items():
            roots[self.root(f"{package}/")] += count
        return roots

    @cached_property
    def own_roots(self) -> set[str]:
        """The roots of the project's own code. A jar that only exports others' code has none."""
        attributes = manifest(self._package)
        roots = {root for root in self.roots if not self._relocation(f"{root}/")}
        if any(path.startswith(("BOOT-INF/", "WEB-INF/")) for path in self._package.files):
            return roots
        modules = [each for each in self._projects if each.group == self._group]
        group = self._group.replace(".", "/")
        own = {
            root
            for root in roots
            if (group and f"{group}/".startswith(f"{root}/"))
            or any(_names(root, each) for each in modules if each.artifact != self._artifact)
        }
        if main := attributes.get("start-class") or attributes.get("main-class"):
            return {self.root(main.replace(".", "/")), *own}
        unclaimed = {root for root in roots if not any(_claims(p, root) for p in self._foreign)}
        own |= set(filter(self.is_named_after_project, unclaimed))
        names = set(re.findall(r"[a-z]\w+", self._artifact.lower()))
        if not own:  # as in `com/acme/jq` for java-jq
            named = (p for p in self._packages if names & set(p.split("/")[2:3]))
            own = {self.root(f"{package}/") for package in named} & unclaimed
        if own or self._group:
            return own or unclaimed
        # With nothing to go by, the largest project in it is taken to be its own.
        return set(sorted(unclaimed, key=lambda root: -self.roots[root])[:1])

    @cached_property
    def _packages(self) -> Counter[str]:
        files = self._package.files
        names = (
            resource_name(files[path]) if "-INF/" in path else path
            for path in files
            if path.endswith(".class") and NESTED not in path and "-info." not in path
        )
        return Counter(n.rpartition("/")[0] for n in names if not n.startswith("META-INF/"))

    @cached_property
    def _projects(self) -> list[MavenProject]:
        return maven_projects(self._package)

    @cached_property
    def _group(self) -> str:
        own = (each.group for each in self._projects if each.artifact == self._artifact)
        return self._package.claims.project.rpartition(":")[0] or next(own, "")

    @cached_property
    def _foreign(self) -> list[MavenProject]:
        return [
            each
            for each in self._projects
            if each.group != self._group and each.artifact != self._artifact
        ]

    def _relocation(self, package: str) -> str:
        """Return what shading put in front of a package's name, if anything.

        It is known by a folder such as `shaded`, by the name of a shaded project, or by a second
        domain such as `org` inside the name.
        """
        if marked := _SHADING_FOLDER.match(package):
            return marked[0]
        if renamed := _RENAMED_PACKAGE.match(package):
            return renamed[1]
        parts = package.split("/")
        for depth in range(1, min(len(parts) - 1, 8)):
            prefix = "/".join(parts[:depth]) + "/"
            if prefix in self._shading_folders or (depth > 1 and parts[depth] in self._moved):
                return prefix
            # `net` and `io` are common packages too, but not empty ones beside a relocated `org`.
            is_domain = (
                parts[depth] in ("io", "net") and prefix + parts[depth] not in self._packages
            )
            if is_domain and prefix in self._above_domains:
                return prefix
        inner = _INNER_DOMAIN.match(package)
        return inner[1] if inner else ""

    @cached_property
    def _shading_folders(self) -> set[str]:
        """Packages that have no class of their own, and hold such packages as `org/apache`."""
        deep = (each for each in self._above_domains if each.count("/") > 2)
        return {each for each in deep if each[:-1] not in self._packages}

    @cached_property
    def _above_domains(self) -> set[str]:
        """Packages that hold such packages as `org/apache`."""
        found = (_INNER_DOMAIN.match(f"{package}/") for package in self._packages)
        return {each[1] for each in found if each}

    @cached_property
    def _moved(self) -> set[str]:
        """The names of the shaded projects whose classes are not in their own packages."""
        tops = set(map(_top, self._packages))
        moved = (each for each in self._foreign if not any(_claims(each, top) for top in tops))
        own = _words(f"{self._group} {self._artifact}")
        return {w for p in moved for w in (*_words(p.group), *_words(p.artifact)[:1])} - {*own}


def _names(text: str, project: MavenProject) -> bool:
    words = _words(project.artifact)
    return bool(words) and all(word in text for word in words)


def _claims(project: MavenProject, root: str) -> bool:
    """Whether a root is named after this project's group or artifact."""
    group = project.group.replace(".", "/")
    return (
        f"{group}/".startswith(f"{root}/")
        or f"{root}/".startswith(f"{group}/")
        or _names(root, project)
    )
