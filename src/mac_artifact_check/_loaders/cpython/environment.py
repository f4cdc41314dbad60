"""Sets up the computer that a wheel's code is evaluated on, with our dyld model as its loader."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from posixpath import basename

from mac_artifact_check._evaluators.python.computer import (
    APPLE_SILICON,
    PREFIX,
    Computer,
    Disk,
    Loading,
    PythonHost,
)
from mac_artifact_check._formats.package import Content, File, Package, Requirement
from mac_artifact_check._formats.wheel_needs import read_requirements, supported_pythons
from mac_artifact_check._formats.wheel_tags import runtimes
from mac_artifact_check._loaders.cpython.sources import installs, read_text
from mac_artifact_check._loaders.dyld import Dyld
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._macos import libraries
from mac_artifact_check._macos.python import pythons_for
from mac_artifact_check._versions import EVERY_MACOS

# These exist for Intel's calling convention, and for its older layouts of `struct stat`.
_INTEL_ONLY_FUNCTION = re.compile(r"(?:objc|class|method)_\w+_(?:stret|fpret|fp2ret)|\w+\$INODE64")
_PYTHON_OF_MODULE = re.compile(r"\.cpython-3(\d+)-darwin\.so$")
_OTHER_IMPLEMENTATION = re.compile(r"\.((?:pypy|graalpy)[\w-]+)-darwin\.so$")
_USUAL_PYTHON = 12


def place_of(file: File) -> str:
    """Returns the path under which evaluated code sees the file."""
    return f"{PREFIX}/{file.path}"


def shown(path: str) -> str:
    """Returns a path of the evaluator's as reports print it."""
    return path.rpartition("/site-packages/")[2].removeprefix(f"{PREFIX}/")


class PythonEnvironment:
    """A virtual environment that holds the wheel and its companions."""

    def __init__(self, plan: Plan, wheel: Package, companions: Sequence[Package]) -> None:
        self.wheel, self._plan, self._wheels = wheel, plan, (wheel, *companions)
        self._dyld = Dyld(plan)
        self.read = cache(self._read)
        self.really_fails = cache(self._really_fails)

    def file_at(self, path: str) -> File | None:
        path = path.removeprefix(f"{PREFIX}/")
        return next((each.files[path] for each in self._wheels if path in each.files), None)

    def _read(self, path: str) -> str | None:
        path = path.removeprefix(f"{PREFIX}/")
        wheel = next((each for each in self._wheels if path in each.files), None)
        return read_text(wheel, wheel.files[path]) if wheel else None

    def computer(
        self, host: PythonHost = APPLE_SILICON, fails: Callable[[str], bool] = lambda path: False
    ) -> Computer:
        """On Apple Silicon an installed file loads unless `fails` says otherwise."""
        return Computer(
            disk=self._disk,
            read=self.read,
            load=partial(self._load, host, fails),
            has_function=partial(_has_function, host),
            host=host,
            python=self._python,
            implementation=self._implementation,
            has_native_code=self._has_native_code,
            abi=self._abi,
            required=lambda package: any(installs(each, package) for each in self.not_given),
        )

    def _load(self, host: PythonHost, fails: Callable[[str], bool], path: str) -> Loading:
        if not path.startswith(PREFIX):
            return _load_from_system(host, path)
        if not (file := self.file_at(path)):
            return Loading.WORKS  # a control run has supplied it
        if file.content is Content.OTHER or host == APPLE_SILICON:
            works = not fails(path)
        elif host.is_mac:
            works = bool(file.macho and "x86_64" in file.macho.architectures)
        else:
            works = file.content is Content.ELF
        return Loading.WORKS if works else Loading.FAILS

    def _really_fails(self, path: str) -> bool:
        """Says whether dyld refuses the file, whatever else of the wheel was loaded before it."""
        file = self.file_at(path)
        if not file or file.content is Content.OTHER:
            return False
        is_program = file.image and file.image.file_type is FileType.EXECUTABLE
        entry = EntryPoint(file, Role.EXECUTABLE if is_program else Role.LIBRARY)
        load = self._dyld.load(entry, presume=False)
        sought = (basename(miss.link.name) for miss in load.misses if miss.macos == EVERY_MACOS)
        return bool(load.refused) or not all(map(self._plan.tree.binary_named, sought))

    @cached_property
    def _disk(self) -> Disk:
        return Disk(f"{PREFIX}/{path}" for wheel in self._wheels for path in wheel.files)

    @cached_property
    def _python(self) -> int:
        """Of the Pythons that install the wheel, the nearest to its modules' or the usual one."""
        files = self.wheel.files
        if exact := re.match(r"lib/python3\.(\d+)", next(iter(files), "")):
            return int(exact[1])
        built = (_PYTHON_OF_MODULE.search(path) for path in files if path.endswith(".so"))
        newest = max((int(each[1]) for each in built if each), default=_USUAL_PYTHON)
        by_tag = (
            each for name in self._runtimes for each in pythons_for(name.replace("graalpy", "cp"))
        )
        admitted = sorted(each.minor for each in supported_pythons(self.wheel) or by_tag)
        return min(admitted, key=lambda minor: abs(minor - newest), default=newest)

    @cached_property
    def _implementation(self) -> str:
        for prefix, name in (("pp", "PyPy"), ("graalpy", "GraalVM")):
            if all(each.startswith(prefix) for each in self._runtimes):
                return name
        return "CPython"

    @cached_property
    def _has_native_code(self) -> bool:
        return any(file.macho for wheel in self._wheels for file in wheel.files.values())

    @cached_property
    def _runtimes(self) -> set[str]:
        return runtimes(self.wheel.claims.targets)

    @cached_property
    def _abi(self) -> str:
        """What a free-threaded Python, PyPy or GraalPy puts in its modules' names."""
        if all(name.endswith("t") for name in self._runtimes):
            return f"cpython-3{self._python}t"
        if any(name.startswith(("cp", "py")) for name in self._runtimes):
            return ""
        named = map(_OTHER_IMPLEMENTATION.search, self.wheel.files)
        return next((each[1] for each in named if each), "")

    @cached_property
    def not_given(self) -> list[Requirement]:
        """The requirements that pip would install, and that are not among the companions."""
        given = {each.claims.project for each in self._wheels}
        return [r for r in read_requirements(self.wheel) if not r.optional and r.name not in given]


def _load_from_system(host: PythonHost, name: str) -> Loading:
    if not host.is_mac:
        return Loading.UNKNOWN
    path = name
    if ".framework/" in name and not name.startswith("/"):
        path = f"/System/Library/Frameworks/{name}"
    elif "/" not in name:
        path = f"/usr/lib/{name}"
    if not libraries.is_system_path(path):
        return Loading.UNKNOWN if name.startswith("@") else Loading.FAILS
    status = libraries.status(path)
    if status.aborts:
        return Loading.ABORTS
    if status.known and not status.absent_on:
        return Loading.WORKS
    surely_absent = status.absent_on == EVERY_MACOS or (not status.known and path != name)
    return Loading.FAILS if surely_absent else Loading.UNKNOWN


def _has_function(host: PythonHost, library: str, name: str) -> bool:
    is_bundled = library.startswith(PREFIX)
    return host != APPLE_SILICON or is_bundled or not _INTEL_ONLY_FUNCTION.fullmatch(name)
