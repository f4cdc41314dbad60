"""Jars as one class loader sees them: resources by name, and classes parsed on demand."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, groupby, islice

from mac_artifact_check._classfile.bytecode import Instruction, decode
from mac_artifact_check._classfile.reader import (
    Access,
    ClassFile,
    MalformedClassError,
    MemberRef,
    Method,
    read_class,
)
from mac_artifact_check._evaluators.jvm.bounds import CLASS_BYTES, DEPTH
from mac_artifact_check._evaluators.jvm.class_bytes import ClassBytes
from mac_artifact_check._evaluators.jvm.hosts import JAVA_RELEASE
from mac_artifact_check._formats.jar import NESTED, is_native, is_packed
from mac_artifact_check._formats.jar_metadata import manifest
from mac_artifact_check._formats.package import File, Package

_APPLICATION = re.compile(r"^(?:BOOT|WEB)-INF/classes/")
_PLAIN = (True, 0)  # the rank of a jar's own file that is for any Java release
_VERSIONED = re.compile(r"META-INF/versions/(\d{1,4})/(.+)")


def resource_name(file: File) -> str:
    """The name by which a class loader knows a member."""
    return _APPLICATION.sub("", file.path.rpartition(NESTED)[2])


def _resources(package: Package) -> dict[str, File]:
    """A jar's resources. Its own come before those of the jars nested in it."""
    ranked: dict[str, tuple[tuple[bool, int], File]] = {}
    multi_release: dict[str, bool] = {}
    for path, file in package.files.items():
        if "-INF/" not in path and NESTED not in path:  # as nearly all are
            if path not in ranked or ranked[path][0] < _PLAIN:
                ranked[path] = _PLAIN, file
            continue
        if is_packed(file):
            continue
        name, release = resource_name(file), 0
        jar = "".join(file.path.rpartition(NESTED)[:2])
        if (versioned := _VERSIONED.fullmatch(name)) and int(versioned[1]) <= JAVA_RELEASE:
            if jar not in multi_release:
                multi_release[jar] = (
                    manifest(package, jar).get("multi-release", "").lower() == "true"
                )
            if multi_release[jar]:
                name, release = versioned[2], int(versioned[1])
        rank = (not jar, release)
        if name not in ranked or rank > ranked[name][0]:
            ranked[name] = rank, file
    return {name: file for name, (_, file) in ranked.items()}


class ClassPath:
    def __init__(self, packages: Sequence[Package]) -> None:
        self.packages = packages
        self.resources: dict[str, File] = {}
        self._owners: dict[str, Package] = {}
        for package in reversed(packages):
            resources = _resources(package)
            self.resources |= resources
            self._owners |= dict.fromkeys(resources, package)
        self.natives = {name: file for name, file in self.resources.items() if is_native(file)}
        self._classes: dict[str, ClassFile | None] = {}
        self._code: dict[Method, dict[int, Instruction]] = {}
        self._concrete: dict[str, str] = {}
        self._lineages: dict[str, tuple[str, ...]] = {}
        self._methods: dict[tuple[str, str, str], Method | None] = {}
        self._field_owners: dict[MemberRef, str | None] = {}

    def owner(self, resource: str) -> Package:
        return self._owners[resource]

    def manifest_of(self, class_name: str) -> dict[str, str]:
        """Return the main attributes of the jar that holds a class."""
        resource = f"{class_name}.class"
        jar = "".join(self.resources[resource].path.rpartition(NESTED)[:2])
        return manifest(self._owners[resource], jar)

    def read(self, resource: str) -> bytes:
        return self._owners[resource].read(self.resources[resource].path)

    @cached_property
    def folders(self) -> set[str]:
        folders = {""}
        for name in self.resources:
            while (name := name.rpartition("/")[0]) not in folders:
                folders.add(name)
        return folders

    @cached_property
    def class_bytes(self) -> ClassBytes:
        sizes, contents, room = {}, [], CLASS_BYTES
        for package, names in groupby(self.resources, self._owners.__getitem__):
            paths = []
            for name in names if not package.skip_reason else ():
                file = self.resources[name]
                if name.endswith(".class") and (room := room - file.size) >= 0:
                    sizes[name.removesuffix(".class")] = file.size
                    paths.append(file.path)
            contents.append(package.read_joined(paths))
        return ClassBytes(sizes, chain.from_iterable(contents))

    def is_parsed(self, name: str) -> bool:
        return name in self._classes

    def find_class(self, name: str) -> ClassFile | None:
        if name not in self._classes:
            self._classes[name] = None
            # Only the JDK may define java.*.
            if name in self.class_bytes and not name.startswith("java/"):
                with suppress(MalformedClassError):
                    parsed = read_class(self.class_bytes[name])
                    self._classes[name] = parsed if parsed.name == name else None
        return self._classes[name]

    def code(self, method: Method) -> dict[int, Instruction]:
        """A method's instructions; none if they are malformed."""
        if method not in self._code:
            self._code[method] = {}
            if owner := self.find_class(method.member.owner):
                with suppress(MalformedClassError):
                    self._code[method] = decode(owner, method)
        return self._code[method]

    def lineage(self, name: str) -> tuple[str, ...]:
        """A class, its superclasses up to the first that is not here, then their interfaces."""
        if name not in self._lineages:
            names = [name]
            while len(names) < DEPTH and (found := self.find_class(names[-1])) and found.parent:
                names.append(found.parent)
            for each in names:  # grows as it is walked
                if found := self.find_class(each):
                    fresh = [i for i in found.interfaces[:DEPTH] if i not in names]
                    names += fresh[: 2 * DEPTH - len(names)]
            self._lineages[name] = tuple(names)
        return self._lineages[name]

    def concrete(self, name: str) -> str:
        """Return the one class here that extends an abstract class, or else the class itself."""
        if name not in self._concrete:
            found, mark = self.find_class(name), name.encode(errors="surrogatepass")
            is_abstract = found and found.access & Access.ABSTRACT
            users = self.class_bytes.holding(mark) if is_abstract else ()
            classes = filter(None, map(self.find_class, islice(users, DEPTH)))
            children = [each.name for each in classes if each.parent == name]
            self._concrete[name] = children[0] if len(children) == 1 else name
        return self._concrete[name]

    def ancestors(self, name: str) -> Iterator[ClassFile]:
        return filter(None, map(self.find_class, self.lineage(name)))

    def declaring(self, field: MemberRef) -> str | None:
        """The class whose field a reference reaches, inherited or not."""
        if field not in self._field_owners:
            owners = (c.name for c in self.ancestors(field.owner) if field.name in c.fields)
            self._field_owners[field] = next(owners, None)
        return self._field_owners[field]

    def find_method(self, owner: str, name: str, descriptor: str) -> Method | None:
        """The method that a call reaches, inherited or not; an abstract one only if no other."""
        if (call := (owner, name, descriptor)) not in self._methods:
            found = [m for c in self.ancestors(owner) if (m := c.methods.get((name, descriptor)))]
            self._methods[call] = min(found, key=lambda method: not method.code, default=None)
        return self._methods[call]
