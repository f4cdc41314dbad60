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
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.extensions import Extension, admitted_pythons, as_extension
from mac_artifact_check._loaders.cpython.mypyc import missing_shared_modules
from mac_artifact_check._loaders.cpython.opening import (
    FileOpenings,
    ModuleOpenings,
    has_source_twin,
    in_bin,
)
from mac_artifact_check._loaders.cpython.preload import Preloads
from mac_artifact_check._loaders.cpython.providers import Providers
from mac_artifact_check._loaders.cpython.results import CodeMiss, Reach
from mac_artifact_check._loaders.cpython.sources import is_test
from mac_artifact_check._loaders.cpython.unchecked import other_systems_only, unchecked_loads
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Plan, Role, Suppliers, Usage
from mac_artifact_check._loaders.tree import Tree, fold
from mac_artifact_check._macho.facts import FileType

# The symlinks of a framework, which a wheel can hold only as copies.
_FRAMEWORK_ALIAS = re.compile(r"(.*/([^/]+)\.framework)/(?:Versions/Current/)?\2")
_FRAMEWORK_BINARY = re.compile(r"(.*/([^/]+)\.framework)/Versions/(?!Current/)[^/]+/\2")


class WheelPlan(Plan):
    reads_code = True
    binds_lazily = False  # both import and ctypes pass RTLD_NOW

    def __init__(self, wheel: Package, companions: Sequence[Package]) -> None:
        others = (file for companion in companions for file in companion.files.values())
        super().__init__(wheel, Tree(wheel.files.values(), others), ())
        wheels = (wheel, *companions)
        code = {
            each: PythonCode(self, each, [w for w in wheels if w is not each]) for each in wheels
        }
        self._code, self._preloads = code[wheel], Preloads(self, code)
        self._providers = Providers(wheel, companions, self._code)
        self.modules: dict[str, list[Extension]] = defaultdict(list)  # each one's builds
        self.entries = list(self._entries())
        self.code_misses: list[CodeMiss] = []
        self._module_openings = ModuleOpenings(wheel, self._code, self.modules)
        self._file_openings = FileOpenings(wheel, self._code, self.entries)
        if wheel.claims.arm64 and not self.entries and not wheel.nested:
            self.gaps.append(Gap(Unchecked.NO_NATIVE_CODE))

    def follow_code(self) -> None:
        """Evaluates the code that may open a library, and keeps what it misses."""
        self.code_misses += missing_shared_modules(self.package, self.tree, self.modules)
        has_extensions = any(each.file.arm64 for builds in self.modules.values() for each in builds)
        # Beside extension modules, programs are side tools, and are looked at only if faulty.
        spare = self._spare_files(
            {Role.LIBRARY} if has_extensions else {Role.LIBRARY, Role.EXECUTABLE}
        )
        survey = self._code.survey(spare, has_extensions=has_extensions)
        if survey:
            from mac_artifact_check._loaders.cpython.misses import MissFinder

            self.code_misses += MissFinder(survey).misses()
            self._file_openings.tried, self._file_openings.chosen = survey.tried, survey.chosen
        self.gaps += unchecked_loads(spare, self._code, survey, self.code_misses)
        if not (self.code_misses or any(entry.file.macho for entry in self.entries)):
            foreign = list(self._passed_over())
            self.gaps += other_systems_only(foreign, self._code, has_loader=bool(survey))

    def _passed_over(self) -> Iterator[File]:
        """Yields the files that count as another system's. Windows launchers are too common."""
        for entry in self.entries:
            is_launcher = entry.role is Role.EXECUTABLE and entry.file.content is Content.PE
            if not is_launcher and self.opening(entry) is Unneeded.OTHER_PLATFORM:
                yield entry.file

    def _spare_files(self, roles: set[Role]) -> list[File]:
        """Returns the native files that only code can open, those for Apple Silicon first."""
        linked = {
            fold(basename(link.name))
            for entry in self.entries
            for link in (entry.file.image.links if entry.file.image else ())
        }
        files = (entry.file for entry in self.entries if entry.role in roles)
        spare = (f for f in files if fold(basename(f.path)) not in linked and not is_test(f.name))
        return sorted(spare, key=lambda file: (not file.arm64, not file.macho))

    def _entries(self) -> Iterator[EntryPoint]:
        for file in self.package.files.values():
            if file.macho and (not file.macho.loadable or self._is_framework_copy(file)):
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
                if is_library or file.content is not Content.LFS_POINTER or in_bin(file):
                    yield EntryPoint(file, Role.LIBRARY if is_library else Role.EXECUTABLE)

    def _is_framework_copy(self, file: File) -> bool:
        """Such a copy is judged only if a link leads to it. Its own links suit the original."""
        if ".framework/" not in file.path or not (alias := _FRAMEWORK_ALIAS.fullmatch(file.path)):
            return False
        real = (_FRAMEWORK_BINARY.fullmatch(each.path) for each in self.tree.named(alias[2]))
        return any(each and each[1] == alias[1] for each in real)

    def _is_module(self, extension: Extension) -> bool:
        """A support library may have an extension's suffix, but has no init function."""
        file = extension.file
        if file.image:
            return extension.exports_init() or (bool(extension.abi) and self._imported(extension))
        if extension.abi or file.path.endswith(".pyd"):
            return True
        if file.content is not Content.ELF:
            return "/" not in file.name or self._imported(extension)
        try:
            return extension.init_symbol[1:].encode() + b"\0" in self.package.read(file.path)
        except LimitError:
            return self._imported(extension)

    def _imported(self, extension: Extension) -> bool:
        return self._code.files.is_imported(extension.file)

    def opening(self, entry: EntryPoint) -> Opening:
        if entry.role is Role.MODULE and (extension := as_extension(entry.file)):
            return self._module_openings.of(extension)
        return self._file_openings.of(entry)

    def needs_by_name(self, file: File) -> bool:
        """Says whether the code imports this module, or its package offers it in `__all__`."""
        if not (as_extension(file) or (file.path.endswith(".py") and not is_test(file.name))):
            return False
        imported = self._code.reach(file, is_module=True) > Reach.CAUGHT
        return imported or self._code.files.is_exported(file)

    def has_source_fallback(self, extension: Extension) -> bool:
        return has_source_twin(self.package, extension)

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        return self._preloads.library(install_name) or self._preloads.sibling(install_name, entry)

    def host_exports(self, symbol: str) -> bool:
        return symbol.startswith(("_Py", "__Py", "_HPy", "_Graal"))

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        return self._providers.of_link(link, importer)

    def symbol_suppliers(
        self, symbols: Sequence[str], importers: Sequence[File]
    ) -> Suppliers | None:
        return self._providers.of_symbols(symbols, importers)

    def other_builds(self, file: File) -> Sequence[File]:
        names = self._code.imported_in_place_of(file)
        if not names or self._code.reach(file, is_module=True) >= Reach.MODULE:
            return ()
        return [each.file for name in names for each in self.modules.get(name, ())]

    def requirements_loaded_before(self, entry: EntryPoint) -> tuple[str, ...]:
        return self._providers.loaded_before(entry.file)

    def lacks_exec_bit(self, file: File) -> bool:
        """pip keeps the bit only if the mode also says that this is a regular file."""
        return super().lacks_exec_bit(file) or not stat.S_ISREG(file.mode or 0)

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        if not super().lacks_exec_bit(file):
            return PackingDoubt.ONLY_PIP_DROPS_BIT
        opening = self.opening(EntryPoint(file, Role.EXECUTABLE))
        if opening is Usage.UNMENTIONED and len(self.entries) > 1:
            return MaybeUnused.UNMENTIONED
        sets_it = not in_bin(file) and self._code.files.may_chmod(file)
        return PackingDoubt.CALLS_CHMOD if sets_it else None

    @cached_property
    def pythons(self) -> list[str]:
        """The Pythons that install the wheel, spelled as `Extension.python` is."""
        return admitted_pythons(self.package)
