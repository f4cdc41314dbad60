"""Finds what brings a faulty jar into a project, which a Gradle lock does not record."""

import re
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import cached_property

from mac_artifact_check._errors import CheckError
from mac_artifact_check._formats.package import Package
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import Pin
from mac_artifact_check._locks.registries import Registries
from mac_artifact_check._locks.selection import Choice, Selection
from mac_artifact_check._pipeline.project.shelf import Shelf

_JAVA_PACKAGE = re.compile(r"(?:META-INF/versions/\d+/)?+(.+/)[^/]+\.class")


class JarUsers:
    """It reads the POM of every locked jar when first asked, so ask only about one with a fault."""

    def __init__(
        self, selection: Selection, shelf: Shelf, registries: Registries, threads: Executor
    ) -> None:
        self._jars = {c.pin.name: c for c in selection.every() if c.pin.registry == "maven"}
        self._shelf, self._registries, self._threads = shelf, registries, threads

    def brought_in_by(self, pin: Pin) -> tuple[str, ...]:
        """The libraries that lead to it, among those that no other library needs."""
        names = self._roots.get(pin.name, ())
        is_unknown = names == (pin.name,) and None in self._needs.values()
        return pin.brought_in_by or (() if is_unknown else names)

    def may_go_unused(self, choice: Choice) -> bool:
        """Whether libraries with code bring it in, and none of them is compiled against it.

        A jar with no classes holds native files for another jar's code, which finds them by name.
        """
        name = choice.pin.name
        users = [self._jars[n] for n, needs in self._needs.items() if name in (needs or ())]
        if not users or name in choice.pin.brought_in_by:
            return False
        jars = [each.package for each in self._shelf.take(users)]
        packages = {p for own in self._shelf.take([choice]) for p in _java_packages(own.package)}
        is_unread = any(each.id in self._shelf.failures for each in users)
        with suppress(CheckError):
            if packages and any(map(_classes, jars)) and not is_unread:
                return not any(_refers_to(jar, sorted(packages)) for jar in jars)
        return False

    @cached_property
    def _roots(self) -> dict[str, tuple[str, ...]]:
        return reach_by_name({name: needs or () for name, needs in self._needs.items()})

    @cached_property
    def _needs(self) -> dict[str, list[str] | None]:
        pins = [choice.pin for choice in self._jars.values()]
        needs = self._threads.map(self._registries.jars_needed_by, pins)
        return dict(zip(self._jars, needs, strict=True))


def _classes(jar: Package) -> list[str]:
    return [path for path in jar.files if _JAVA_PACKAGE.fullmatch(path)]


def _java_packages(jar: Package) -> set[str]:
    return {found[1] for path in jar.files if (found := _JAVA_PACKAGE.fullmatch(path))}


def _refers_to(jar: Package, packages: Sequence[str]) -> bool:
    """A class spells the types that it uses with slashes, and those it only looks up with dots."""
    reference = re.compile(b"|".join(re.escape(each.encode(errors="replace")) for each in packages))
    return any(map(reference.search, jar.read_joined(_classes(jar))))
