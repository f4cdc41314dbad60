"""Which of the given jars share a class path."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from pathlib import Path

from mac_artifact_check._formats.jar import NESTED
from mac_artifact_check._formats.jar_metadata import maven_projects
from mac_artifact_check._formats.jar_name import parse_name
from mac_artifact_check._formats.package import NATIVE, Origin, Package

_VARIANT = re.compile(
    r"(?:^|-)(?:shaded?|shadow|uber|all|fat|standalone|bundle|assembly|exec|jar-with-dependencies)$"
)


def _project(origin: Origin) -> str:
    return _VARIANT.sub("", parse_name(origin).project.rpartition(":")[2].lower())


class _Jar:
    def __init__(self, package: Package) -> None:
        self.package = package
        name = parse_name(package.origin)
        self.project = _project(package.origin)
        self.version = name.version
        self.is_variant = bool(_VARIANT.search(name.classifier) or _VARIANT.search(name.project))

    @cached_property
    def classes(self) -> set[str]:
        paths = (path.rpartition(NESTED)[2] for path in self.package.files)
        return {path for path in paths if path.endswith(".class") and "-info." not in path}

    @cached_property
    def held(self) -> set[str]:
        """The projects whose code Maven put into this jar, named as `project` is."""
        projects = maven_projects(self.package)
        return {_project(Origin(Path(), "", project=each.artifact)) for each in projects}

    def shades(self, other: "_Jar") -> bool:
        return self.project != other.project and other.project in self.held and bool(self.classes)

    def is_complete_beside(self, others: Sequence["_Jar"]) -> bool:
        """Whether it has natives of its own and all of another jar's classes, as a fat jar does.

        Gradle's fat jars have no POM files that would say which modules they shade.
        """
        holds_one = any(each.classes and each.classes < self.classes for each in others)
        return holds_one and any(file.content in NATIVE for file in self.package.files.values())

    def excludes(self, other: "_Jar") -> bool:
        """Whether the two are alternatives, which no one would put on one class path."""
        if self.project == other.project:
            versions = {self.version, other.version} - {""}
            has_code = len(self.classes) > 0 and len(other.classes) > 0
            if len(versions) > 1 or (
                self.is_variant != other.is_variant and (has_code or self.version)
            ):
                return True
        smaller = min(len(self.classes), len(other.classes))
        return len(self.classes & other.classes) * 2 > smaller > 0


def class_paths(
    packages: Sequence[Package], companions: Sequence[Package]
) -> list[tuple[Package, ...]]:
    """Return, for each package, the jars that are installed with it, itself among them."""
    jars = [_Jar(package) for package in (*packages, *companions)]
    rivals = {
        jar: {other for other in jars if other is not jar and jar.excludes(other)} for jar in jars
    }
    # A jar that is named with --with is installed beside the others, whatever they shade.
    given = jars[: len(packages)]
    fat = {jar for jar in given if jar.is_complete_beside(given)}
    for jar, other in permutations(given, 2):
        if jar.shades(other) or (jar in fat and not other.classes):
            rivals[jar].add(other)
            rivals[other].add(jar)
    paths = []
    for jar in given:
        chosen = {jar}
        for other in sorted(
            jars, key=lambda o: (o.version != jar.version, o.is_variant, len(o.classes))
        ):
            if not rivals[other] & chosen:
                chosen.add(other)
        # Where two jars hold one path, the judged jar's own file is the one that counts.
        clashes = any(
            path in other.package.files
            for path, file in jar.package.files.items()
            if file.macho
            for other in chosen - {jar}
        )
        order = sorted(jars, key=lambda o: (bool(o.package.skip_reason), clashes and o is not jar))
        paths.append(tuple(other.package for other in order if other in chosen))
    return paths


def other_versions(package: Package, others: Sequence[Package]) -> tuple[str, ...]:
    """Return the names of the jars with classes that are kept apart from it for their version."""
    jar = _Jar(package)
    return tuple(
        other.package.origin.name
        for other in map(_Jar, others)
        if other.project == jar.project and len({jar.version, other.version} - {""}) > 1
        if other.classes
    )


def is_intel_build(package: Package, others: Sequence[Package]) -> bool:
    """Whether its classifier says only `mac`, because another of the same release says arm64."""
    claims = package.claims
    if claims.arm64 or not parse_name(package.origin).claims.targets:
        return False
    return not any(file.arm64 for file in package.files.values()) and any(
        other.claims.arm64
        and _project(other.origin) == _project(package.origin)
        and other.claims.version == claims.version
        for other in others
    )
