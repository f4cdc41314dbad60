"""The files that Python, or a user at a shell, opens in an installed wheel."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename

from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._formats.wheel import metadata_member
from mac_artifact_check._loaders.cpython.code import Importance, PythonCode, is_test
from mac_artifact_check._loaders.cpython.extensions import Extension, as_extension
from mac_artifact_check._loaders.cpython.preload import Preloads
from mac_artifact_check._loaders.cpython.providers import Providers
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.namesakes import Namesakes, bare_path
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role, Usage
from mac_artifact_check._loaders.tree import Tree
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._platforms import names_mac, names_other_platform


class WheelPlan(Plan):
    host = "Python"
    binds_lazily = False  # both import and ctypes pass RTLD_NOW

    def __init__(self, wheel: Package, companions: Sequence[Package]) -> None:
        others = (file for companion in companions for file in companion.files.values())
        super().__init__(wheel, Tree(wheel.files.values(), others), ())
        code = {package: PythonCode(package) for package in (wheel, *companions)}
        self._code, self._preloads = code[wheel], Preloads(self, code)
        self._providers = Providers(wheel, companions, self._code)
        self.modules: dict[str, list[Extension]] = defaultdict(list)  # each one's builds
        self.entries = list(self._entries())
        self._namesakes = Namesakes([e.file for e in self.entries if e.role is not Role.MODULE])
        if not metadata_member(wheel):
            self.not_checked.append("Its requirements: it has no METADATA, which pip refuses.")
        if wheel.claims.arm64 and not self.entries and not wheel.nested:
            self.not_checked.append(
                "It holds no native code; anything that it downloads or builds later was not seen."
            )

    def _entries(self) -> Iterator[EntryPoint]:
        for file in self.package.files.values():
            if file.macho and not file.macho.loadable:
                continue
            extension = as_extension(file) if file.path.endswith((".so", ".pyd")) else None
            if extension and self._is_module(extension):
                self.modules[extension.module].append(extension)
                lacks_init = file.arm64 and not extension.exports_init()
                yield EntryPoint(file, Role.MODULE, "", extension.init_symbol if lacks_init else "")
            elif file.image and file.image.file_type is FileType.EXECUTABLE:
                yield EntryPoint(file, Role.EXECUTABLE)
            elif file.macho or file.path.endswith(".dylib"):
                yield EntryPoint(file, Role.LIBRARY)
            elif file.content in (Content.ELF, Content.PE, Content.LFS_POINTER):
                is_library = re.search(r"\.(?:so(?:\.\d+)*|dll)$", file.path)
                if is_library or file.content is not Content.LFS_POINTER or _in_bin(file):
                    yield EntryPoint(file, Role.LIBRARY if is_library else Role.EXECUTABLE)

    def _is_module(self, extension: Extension) -> bool:
        """A support library may have an extension's suffix, but has no init function."""
        file = extension.file
        if file.image:
            return extension.exports_init() or (bool(extension.abi) and self._imported(extension))
        if extension.abi or file.path.endswith(".pyd"):
            return True
        if file.content is not Content.ELF:
            return self._imported(extension) or "/" not in file.name
        try:
            return extension.init_symbol[1:].encode() + b"\0" in self.package.read(file.path)
        except LimitError:
            return self._imported(extension)

    def _imported(self, extension: Extension) -> bool:
        return self._code.importance(extension.module) is not Importance.NEVER_IMPORTED

    def usage(self, entry: EntryPoint) -> Usage:
        file = entry.file
        extension = as_extension(file) if entry.role is Role.MODULE else None
        if is_test(file.name) and not (extension and self._needed_outside_tests(extension)):
            return Usage.FOREIGN
        if extension:
            return self._module_usage(extension)
        if not runs_on_mac(file) and (excuse := self._excuse(file)) is not None:
            return excuse
        if _in_bin(file) and entry.role is Role.EXECUTABLE:
            return Usage.CERTAIN
        return Usage.NAMED if self._named(file) else Usage.UNMENTIONED

    def _needed_outside_tests(self, extension: Extension) -> bool:
        return self._code.importance(extension.module) is Importance.UNGUARDED

    def _module_usage(self, extension: Extension) -> Usage:
        file, builds = extension.file, self.modules[extension.module]
        if not runs_on_mac(file):
            # Python takes the most specific suffix, and never tries a second file.
            rivals = [b for b in builds if b.named_for_mac and runs_on_mac(b.file)]
            if rivals and (
                not extension.named_for_mac or any(r.abi > extension.abi for r in rivals)
            ):
                return Usage.FOREIGN
            if not rivals and self._has_counterpart(file):
                return Usage.FOREIGN
        importance = self._code.importance(extension.module)
        top_level = "." not in extension.module and importance is not Importance.GUARDED
        certain = top_level or importance is Importance.UNGUARDED
        if not (extension.named_for_mac or runs_on_mac(file)):
            return self._foreign_module_usage(extension, certain)
        guarded = importance is Importance.GUARDED and self._native_modules.paths
        if not runs_on_mac(file) and not certain and (guarded or names_other_platform(file.name)):
            return Usage.OPTIONAL
        return Usage.CERTAIN if certain else Usage.NAMED

    @cached_property
    def _native_modules(self) -> Namesakes:
        return Namesakes([build.file for builds in self.modules.values() for build in builds])

    def _has_counterpart(self, module: File) -> bool:
        """A module of the same name in another package is another module."""
        if names_other_platform(module.name):
            return self._native_modules.serve(module)
        return bare_path(module) in self._native_modules.paths

    def _foreign_module_usage(self, extension: Extension, certain: bool) -> Usage:
        """A Mac passes over a Linux or Windows suffix, so what matters is who needs the module."""
        if self.has_source_fallback(extension):
            return Usage.FOREIGN
        if not certain:
            return Usage.OPTIONAL if self.package.claims.arm64 else Usage.FOREIGN
        windows_part = extension.file.content is Content.PE and "." in extension.module
        return Usage.OPTIONAL if windows_part and not self.package.claims.arm64 else Usage.CERTAIN

    def has_source_fallback(self, extension: Extension) -> bool:
        folder, _, leaf = extension.file.path.rpartition("/")
        return f"{folder}/{leaf.partition('.')[0]}.py" in self.package.files

    def _excuse(self, file: File) -> Usage | None:
        """Why a file that no Apple Silicon Mac can load may be there all the same."""
        if self._namesakes.serve(file):
            return Usage.FOREIGN
        for_mac = file.macho or file.path.endswith(".dylib")
        if not for_mac and not names_mac(file.name.partition("/")[2]):
            picked = _in_bin(file) and file.content is not Content.PE
            return None if picked and not names_other_platform(file.name) else Usage.FOREIGN
        if names_other_platform(file.name):
            return Usage.OPTIONAL if self._named(file) else Usage.FOREIGN
        return None

    def _named(self, file: File) -> bool:
        """By its file name or quoted stem: a bare stem may be an unrelated identifier."""
        leaf = basename(file.path)
        stem = leaf.partition(".")[0]
        quoted = rb"[\"'/]%b[\"'.{%%]" % re.escape(stem).encode()
        whole = re.escape(leaf).encode() if "." in leaf else quoted
        return self._code.mentions(stem, quoted if stem.startswith("lib") else whole)

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        return self._preloads.library(install_name)

    def host_exports(self, symbol: str) -> bool:
        return symbol.startswith(("_Py", "__Py", "_HPy", "_Graal"))

    def absent_providers(self, clues: Sequence[str]) -> tuple[str, ...]:
        return self._providers.absent(clues)

    def made_executable(self, file: File) -> str:
        stem = basename(file.path).partition(".")[0]
        if not _in_bin(file) and self._code.mentions(stem, rb"\bchmod\b"):
            return "the package's own code calls chmod, which works only where it may write"
        return ""


def _in_bin(file: File) -> bool:
    return file.path.startswith("bin/") and file.path.count("/") == 1
