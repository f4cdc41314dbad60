"""The files that Python, or a user at a shell, opens in an installed wheel."""

import re
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._doubts.files import MaybeUnused, Unneeded
from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._formats.wheel import metadata_member
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.counterparts import (
    Arm64Counterparts,
    bare_path,
    is_named_for_others,
)
from mac_artifact_check._loaders.cpython.code import Importance, PythonCode, is_test
from mac_artifact_check._loaders.cpython.extensions import Extension, admitted_pythons, as_extension
from mac_artifact_check._loaders.cpython.preload import Preloads
from mac_artifact_check._loaders.cpython.providers import Providers
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Plan, Role, Suppliers, Usage
from mac_artifact_check._loaders.tree import Tree
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._platforms import names_mac


class WheelPlan(Plan):
    reads_code = True
    binds_lazily = False  # both import and ctypes pass RTLD_NOW

    def __init__(self, wheel: Package, companions: Sequence[Package]) -> None:
        others = (file for companion in companions for file in companion.files.values())
        super().__init__(wheel, Tree(wheel.files.values(), others), ())
        code = {package: PythonCode(package) for package in (wheel, *companions)}
        self._code, self._preloads = code[wheel], Preloads(self, code)
        self._providers = Providers(wheel, companions, self._code)
        self.modules: dict[str, list[Extension]] = defaultdict(list)  # each one's builds
        self.entries = list(self._entries())
        others_here = [entry.file for entry in self.entries if entry.role is not Role.MODULE]
        self._counterparts = Arm64Counterparts(others_here)
        if not metadata_member(wheel):
            self.gaps.append(Gap(Unchecked.NO_METADATA))
        if wheel.claims.arm64 and not self.entries and not wheel.nested:
            self.gaps.append(Gap(Unchecked.NO_NATIVE_CODE))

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

    def opening(self, entry: EntryPoint) -> Opening:
        file = entry.file
        extension = as_extension(file) if entry.role is Role.MODULE else None
        if is_test(file.name) and not (extension and self._needed_outside_tests(extension)):
            return Unneeded.TEST_DATA
        if extension:
            return self._module_opening(extension)
        if not runs_on_mac(file) and (excuse := self._excuse(file)):
            return excuse
        if _in_bin(file) and entry.role is Role.EXECUTABLE:
            return Usage.CERTAIN
        return Usage.NAMED if self._named(file) else Usage.UNMENTIONED

    def _needed_outside_tests(self, extension: Extension) -> bool:
        return self._code.importance(extension.module) is Importance.UNGUARDED

    def _module_opening(self, extension: Extension) -> Opening:
        file = extension.file
        if not runs_on_mac(file) and self._has_counterpart(extension):
            return Unneeded.HAS_COUNTERPART
        importance = self._code.importance(extension.module)
        top_level = "." not in extension.module and importance is not Importance.GUARDED
        certain = top_level or importance is Importance.UNGUARDED
        if not (extension.named_for_mac or runs_on_mac(file)):
            return self._foreign_module_opening(extension, certain)
        if certain:
            return Usage.CERTAIN
        if runs_on_mac(file):
            return Usage.NAMED
        if importance is Importance.GUARDED and self._native_modules.paths:
            return MaybeUnused.GUARDED_IMPORT
        return MaybeUnused.NAMED_FOR_OTHERS if self._is_named_for_others(file) else Usage.NAMED

    @cached_property
    def _native_modules(self) -> Arm64Counterparts:
        return Arm64Counterparts([each.file for builds in self.modules.values() for each in builds])

    def _has_counterpart(self, extension: Extension) -> bool:
        builds = self.modules[extension.module]
        if rivals := [each for each in builds if each.named_for_mac and runs_on_mac(each.file)]:
            # Python takes the most specific suffix, and never tries a second file.
            return not extension.named_for_mac or any(r.abi > extension.abi for r in rivals)
        if self._code.is_imported_at_start(extension.module):
            return False
        if self._is_named_for_others(extension.file):
            return self._native_modules.exist_for(extension.file)
        # A module of the same name in another package is another module.
        return bare_path(extension.file) in self._native_modules.paths

    def _is_named_for_others(self, file: File) -> bool:
        return is_named_for_others(file, file.name, self.package.claims.project)

    def _foreign_module_opening(self, extension: Extension, certain: bool) -> Opening:
        """A Mac passes over a Linux or Windows suffix, so what matters is who needs the module."""
        claims_arm64 = self.package.claims.arm64
        if self.has_source_fallback(extension):
            return Unneeded.HAS_SOURCE_TWIN
        if not certain:
            return MaybeUnused.FOREIGN_MODULE if claims_arm64 else Unneeded.OTHER_PLATFORM
        windows_part = extension.file.content is Content.PE and "." in extension.module
        return MaybeUnused.FOREIGN_MODULE if windows_part and not claims_arm64 else Usage.CERTAIN

    def has_source_fallback(self, extension: Extension) -> bool:
        folder, _, leaf = extension.file.path.rpartition("/")
        return f"{folder}/{leaf.partition('.')[0]}.py" in self.package.files

    def _excuse(self, file: File) -> Doubt | None:
        """Why a file that no Apple Silicon Mac can load may be there all the same."""
        if self._counterparts.exist_for(file):
            return Unneeded.HAS_COUNTERPART
        for_mac = file.macho or file.path.endswith(".dylib")
        if not for_mac and not names_mac(file.name.partition("/")[2]):
            picked = _in_bin(file) and file.content is not Content.PE
            is_ours = picked and not self._is_named_for_others(file)
            return None if is_ours else Unneeded.OTHER_PLATFORM
        if self._is_named_for_others(file):
            return MaybeUnused.NAMED_FOR_OTHERS if self._named(file) else Unneeded.OTHER_PLATFORM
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

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        return self._providers.of_link(link, importer)

    def symbol_suppliers(self, symbols: Sequence[str]) -> Suppliers | None:
        return self._providers.of_symbols(symbols)

    def lacks_exec_bit(self, file: File) -> bool:
        """pip keeps the bit only if the mode also says that this is a regular file."""
        return super().lacks_exec_bit(file) or not stat.S_ISREG(file.mode or 0)

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        if not super().lacks_exec_bit(file):
            return PackingDoubt.ONLY_PIP_DROPS_BIT
        stem = basename(file.path).partition(".")[0]
        calls_chmod = not _in_bin(file) and self._code.mentions(stem, rb"\bchmod\b")
        return PackingDoubt.CALLS_CHMOD if calls_chmod else None

    @cached_property
    def pythons(self) -> list[str]:
        """The Pythons that install the wheel, spelled as `Extension.python` is."""
        return admitted_pythons(self.package)


def _in_bin(file: File) -> bool:
    return file.path.startswith("bin/") and file.path.count("/") == 1
