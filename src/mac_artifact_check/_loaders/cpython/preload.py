"""Finds evidence that something loads a library before the files that link it by name."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from posixpath import basename

from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.extensions import as_extension
from mac_artifact_check._loaders.dyld import Dyld, Load, runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role
from mac_artifact_check._macho.facts import FileType

_LOADS_A_LIBRARY = rb"(?i)load_?(?:op_|shared_|dynamic_)?lib|cdll|dlopen|preload"


class Preloads:
    def __init__(self, plan: Plan, code: Mapping[Package, PythonCode]) -> None:
        self._plan, self._code = plan, code
        self._dyld = Dyld(plan)
        self._known: dict[str, File | None] = {}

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
        return any(
            file.path in load.images and all(miss.link.name != name for miss in load.misses)
            for load in self._module_loads
        )

    @cached_property
    def _module_loads(self) -> list[Load]:
        extensions = filter(None, map(as_extension, self._plan.tree.binaries))
        modules = (EntryPoint(each.file, Role.MODULE) for each in extensions if each.exports_init())
        return [self._dyld.load(entry, presume=False) for entry in modules]

    def _opened_by_python(self, file: File) -> bool:
        stem = basename(file.path).partition(".")[0]
        code = next(code for wheel, code in self._code.items() if file.path in wheel.files)
        # The name is often put together, from a stem without its version or its "lib".
        bare = stem.removeprefix("lib")
        opened_bare = rb"(?i)(?:%b)\w*\(\s*[\"']%b[\"']" % (
            _LOADS_A_LIBRARY[4:],
            re.escape(bare).encode(),
        )
        words = {stem, re.sub(r"[-_]?\d+$", "", stem), stem.rstrip("0123456789")}
        named = any(code.mentions(word, _LOADS_A_LIBRARY) for word in words)
        return named or code.mentions(bare, opened_bare)

    def _opened_by_a_program(self, file: File) -> bool:
        """A launcher may `dlopen` it: its name is then in the launcher, and not as a link."""
        leaf = basename(file.path)
        for launcher in self._launcher_files:
            assert launcher.image
            linked = sum(link.name.endswith(leaf) for link in launcher.image.links)
            slices = len(launcher.macho.architectures) if launcher.macho else 1
            try:
                mentions = self._plan.package.read(launcher.path).count(leaf.encode() + b"\0")
            except LimitError:
                continue
            if launcher is not file and mentions > linked * slices:
                return True
        return False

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
