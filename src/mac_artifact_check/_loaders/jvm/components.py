"""In a fat jar: which library a native file belongs to, and whether the application uses it."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from mac_artifact_check._evaluators.jvm.classpath import ClassPath, resource_name
from mac_artifact_check._evaluators.jvm.library_names import library_key
from mac_artifact_check._formats.jar import NESTED, POM_PROPERTIES, manifest
from mac_artifact_check._formats.package import File, Package

_COMMON_WORD = re.compile(r"all|api|app|core|java|jdbc|jni|lib|native|shaded|uber")
_RELOCATED = re.compile(r"^.*?/(?:shaded?|shadow|repackaged|relocated|third_?party|vendor)/")
_SHARED_ROOT = re.compile(r"(?:(?:com|io)/github|org/(?:apache|eclipse)|com/(?:google|sun))/")


class Component(NamedTuple):
    name: str = ""  # none for the jar's own code
    may_go_unused: bool = False


def _root(class_name: str) -> str:
    """The top of the package tree of the project that a class comes from."""
    prefix = relocated[0] if (relocated := _RELOCATED.match(class_name)) else ""
    rest = class_name.removeprefix(prefix)
    return prefix + "/".join(rest.split("/")[:-1][: 3 if _SHARED_ROOT.match(rest) else 2])


class Components:
    def __init__(
        self, package: Package, class_path: ClassPath, *, bundled: bool, sole: bool
    ) -> None:
        """The `sole` jar in another package is what that package is there to run."""
        self._own = Component(may_go_unused=bundled and not sole)
        self._package, self._class_path, self._bundled = package, class_path, bundled
        words = re.findall(r"[a-z][a-z0-9]{2,}", package.claims.project.rpartition(":")[2].lower())
        self._words = {word for word in words if not _COMMON_WORD.fullmatch(word)}
        self._used: dict[str, bool] = {}

    def of(self, file: File, loader: str = "") -> Component:
        """`loader` names the class that loads the file, where that is known."""
        jar = file.path.rpartition(NESTED)[0]
        if jar:
            name = jar.rpartition("/")[2]
        elif self._is_shaded_in(file, loader):
            name = _root(loader).replace("/", ".") if loader else library_key(file.path)
        else:
            return self._own
        return Component(name, self._bundled or not (loader and self._is_used(_root(loader))))

    @cached_property
    def _roots(self) -> Counter[str]:
        files = self._package.files.values()
        own = (
            resource_name(f) for f in files if f.path.endswith(".class") and NESTED not in f.path
        )
        return Counter(
            _root(name) for name in own if not name.startswith("META-INF/") and "-info." not in name
        )

    @cached_property
    def _application(self) -> set[str]:
        """The package trees that hold the jar's own code."""
        attributes = manifest(self._package)
        if main := attributes.get("start-class") or attributes.get("main-class"):
            return {_root(main.replace(".", "/"))}
        if any(path.startswith(("BOOT-INF/", "WEB-INF/")) for path in self._package.files):
            return set(self._roots)
        roots = [root for root in self._roots if not _RELOCATED.match(f"{root}/")]
        groups = [
            pom[1].replace(".", "/")
            for path in self._package.files
            if (pom := POM_PROPERTIES.fullmatch(path)) and pom[2] == self._package.claims.project
        ]
        return {
            r
            for r in roots
            if self._is_named(r) or any(f"{g}/".startswith(f"{r}/") for g in groups)
        }

    @cached_property
    def _is_fat(self) -> bool:
        projects = sum(map(bool, map(POM_PROPERTIES.fullmatch, self._package.files)))
        return projects > 1 or "main-class" in manifest(self._package)

    def _is_named(self, text: str) -> bool:
        return any(word in text.lower() for word in self._words)

    def _is_shaded_in(self, file: File, loader: str) -> bool:
        if (
            len(self._roots) < 2
            or self._package.claims.arm64
            or self._is_named(_RELOCATED.sub("", resource_name(file)).rpartition("/")[2])
        ):
            return False
        if not loader or _root(loader) not in self._roots:
            path = resource_name(file)
            if self._is_named(path) and not _RELOCATED.match(path):
                return False
            return self._is_fat
        if self._application:
            return _root(loader) not in self._application
        return self._roots[_root(loader)] * 2 < self._roots.total()

    def _is_used(self, root: str) -> bool:
        """Whether the application's own classes name a class of this package tree."""
        if root not in self._used:
            wanted = f"{root}/".encode(errors="surrogatepass")
            self._used[root] = any(
                wanted in data and _root(name) in self._application
                for name, data in self._class_path.class_bytes.items()
            )
        return self._used[root]
