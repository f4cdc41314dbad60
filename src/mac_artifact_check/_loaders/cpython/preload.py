"""Finds evidence that something loads a library before the files that link it by name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from posixpath import basename, dirname

from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.extensions import as_extension
from mac_artifact_check._loaders.dyld import Dyld, Load, runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role, Usage
from mac_artifact_check._macho.facts import FileType

_ENDING = 3  # bytes of a file name, which most libraries share


class Preloads:
    def __init__(self, plan: Plan, code: Mapping[Package, PythonCode]) -> None:
        self._plan, self._code = plan, code
        self._dyld = Dyld(plan)
        self._known: dict[str, File | None] = {}
        self._launchers_naming = cache(self._find_launchers)

    def library(self, install_name: str) -> File | None:
        if install_name not in self._known:
            candidates = self._by_install_name.get(install_name, [])
            evidence = (
                self._reached_by_a_module,
                self._opened_by_python,
                self._opened_by_a_program,
            )
            found = (file for test in evidence for file in candidates if test(file))
            self._known[install_name] = next(found, None)
        return self._known[install_name]

    def sibling(self, install_name: str, entry: EntryPoint) -> File | None:
        """Returns a plug-in's neighbour, where native code loads all the plug-ins in a folder."""
        folder = dirname(entry.file.path)
        beside = [
            f for f in self._by_install_name.get(install_name, ()) if dirname(f.path) == folder
        ]
        if not beside or entry.role is not Role.LIBRARY or not self._has_plug_in_host:
            return None
        return beside[0] if self._plan.usage(entry) is Usage.UNMENTIONED else None

    @cached_property
    def _has_plug_in_host(self) -> bool:
        """Whether a module, or a library that one links, lists folders and opens libraries."""
        images = (
            file.image for file in self._plan.tree.binaries if file.path in self._missed_beside
        )
        return any(
            {"_dlopen", "_opendir"} <= {symbol.name for symbol in image.imports}
            for image in images
            if image
        )

    @cached_property
    def _by_install_name(self) -> dict[str, list[File]]:
        files = defaultdict(list)
        for file in self._plan.tree.binaries:
            if file.arm64 and file.arm64.install_name and runs_on_mac(file):
                files[file.arm64.install_name].append(file)
        return files

    def _reached_by_a_module(self, file: File) -> bool:
        """A module that misses the library itself cannot be what loads it first."""
        name = file.image and file.image.install_name
        return any(name not in missed for missed in self._missed_beside.get(file.path, ()))

    @cached_property
    def _missed_beside(self) -> dict[str, list[set[str]]]:
        """By a file's path, the links that each module which reaches it misses."""
        found = defaultdict(list)
        for extension in filter(None, map(as_extension, self._plan.tree.binaries)):
            if extension.exports_init():
                load = self._dyld.load(EntryPoint(extension.file, Role.MODULE), presume=False)
                missed = {miss.link.name for miss in load.misses}
                for path in load.images:
                    found[path].append(missed)
        return found

    def _opened_by_python(self, file: File) -> bool:
        code = next(code for wheel, code in self._code.items() if file.path in wheel.files)
        return code.files.may_load(file)

    def _opened_by_a_program(self, file: File) -> bool:
        """A launcher may `dlopen` it: its name is then in the launcher, and not as a link."""
        leaf = basename(file.path).encode()
        launchers = self._launchers_naming(leaf[-_ENDING:]).get(leaf, ())
        return any(launcher is not file for launcher in launchers)

    def _find_launchers(self, ending: bytes) -> dict[bytes, list[File]]:
        """By each file name with this ending, so that a launcher is not read for every name."""
        leaves = {basename(file.path).encode() for file in self._plan.tree.binaries}
        lengths = {len(leaf) for leaf in leaves if leaf.endswith(ending)}
        launchers = defaultdict(list)
        for launcher in self._launcher_files:
            assert launcher.macho and launcher.image
            links = "".join(f"{link.name}\0" for link in launcher.image.links).encode()
            linked = _string_ends(links * len(launcher.macho.architectures), ending, lengths)
            with suppress(LimitError):
                found = _string_ends(self._plan.package.read(launcher.path), ending, lengths)
                for leaf in Counter(filter(leaves.__contains__, found)) - Counter(linked):
                    launchers[leaf].append(launcher)
        return launchers

    @cached_property
    def _launcher_files(self) -> list[File]:
        loads: list[Load] = [
            self._dyld.load(EntryPoint(file, Role.EXECUTABLE), presume=False)
            for file in self._plan.tree.own.values()
            if file.arm64 and file.arm64.file_type is FileType.EXECUTABLE
        ]
        files = {
            path: file for load in loads if load.succeeds for path, file in load.images.items()
        }
        return [file for file in files.values() if self._plan.tree.owns(file)]


def _string_ends(data: bytes, ending: bytes, lengths: set[int]) -> Iterator[bytes]:
    """The last bytes, at each of these lengths, of every C string that ends so."""
    for match in re.finditer(re.escape(ending) + b"\0", data):
        end = match.end() - 1
        yield from (data[max(end - length, 0) : end] for length in lengths)
