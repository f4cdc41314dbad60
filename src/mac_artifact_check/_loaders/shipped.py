"""What is opened in a package whose code we do not read, going by where each file lies."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import dirname

from mac_artifact_check._doubts.files import MaybeUnused, Unneeded
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.counterparts import Arm64Counterparts, is_named_for_others
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Plan, Role, Usage
from mac_artifact_check._loaders.tree import Tree
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._platforms import names_arm64, names_mac, names_other_platform, platform_in

_SAMPLE = re.compile(r"(?:^|/)(?:_*tests?_*|test_?data|fixtures?|examples?)/|\.dSYM/")
_LIBRARY = re.compile(r"\.(?:dylib|jnilib|node|dll|pyd|so(?:\.\d+)*)$")
_MAIN_PLACE = re.compile(r"(?:(?:[^/]+/)?(?:s?bin|lib)/|[^/]+\.app/Contents/MacOS/)?[^/]+")


def is_sample(path: str) -> bool:
    return bool(_SAMPLE.search(path))


class ShippedPlan(Plan):
    is_one_file = False  # the artifact is a bare binary, and not an archive

    def __init__(self, package: Package, companions: Sequence[Package]) -> None:
        others = (file for companion in companions for file in companion.files.values())
        super().__init__(package, Tree(package.files.values(), others), ())
        self.companions = companions
        self._counterparts = Arm64Counterparts(package.files.values())
        self.has_mac_code = any(
            runs_on_mac(file) and file.macho and file.macho.loadable
            for file in package.files.values()
        )
        self.entries = list(self._entries())
        if package.claims.arm64 and not self.entries and not package.nested:
            self.gaps.append(Gap(Unchecked.NO_NATIVE_CODE))

    def is_module(self, file: File) -> bool:
        return False

    def place(self, file: File) -> str:
        """The file's path, without any leading part that only repeats the package's name."""
        return file.name

    def is_main(self, file: File) -> bool:
        return bool(_MAIN_PLACE.fullmatch(self.place(file)))

    def _entries(self) -> Iterator[EntryPoint]:
        claim_is_empty = self.package.claims.arm64 and not self.has_mac_code
        for file in self.package.files.values():
            if file.symlink is not None or (role := self._role(file)) is None:
                continue
            entry = EntryPoint(file, role)
            if file.macho or claim_is_empty or self.usage(entry) is not Usage.FOREIGN:
                yield entry
            else:
                self.left_out.append(entry)

    def _role(self, file: File) -> Role | None:
        if file.content is Content.UNKNOWN or (file.macho and not file.macho.loadable):
            return None
        if self.is_module(file):
            return Role.MODULE
        if file.image:
            return Role.EXECUTABLE if file.image.file_type is FileType.EXECUTABLE else Role.LIBRARY
        if file.content in (Content.OTHER, Content.ZIP):
            return Role.LIBRARY if file.path.endswith(".dylib") else None
        if _LIBRARY.search(file.path):
            return Role.LIBRARY
        is_data = file.content is Content.LFS_POINTER and "." in file.path.rpartition("/")[2]
        return None if is_data and not self.is_one_file else Role.EXECUTABLE

    def opening(self, entry: EntryPoint) -> Opening:
        file, place = entry.file, self.place(entry.file)
        if is_sample(place):
            return Unneeded.TEST_DATA
        if not runs_on_mac(file) and not (file.macho and file.macho.damage):
            return self.stray_opening(entry)
        if names_other_platform(dirname(place), self.package.claims.project):
            is_theirs = file.macho and not file.arm64
            return Unneeded.OTHER_PLATFORM if is_theirs else MaybeUnused.NAMED_FOR_OTHERS
        if entry.role is Role.LIBRARY:
            alone = self.is_main(file) and not self._has_openers
            return Usage.CERTAIN if alone else Usage.UNMENTIONED
        return Usage.CERTAIN if entry.role is Role.MODULE or self.is_main(file) else Usage.NAMED

    def stray_opening(self, entry: EntryPoint) -> Opening:
        """The same, for a file that no Apple Silicon Mac can load."""
        file, place, claims = entry.file, self.place(entry.file), self.package.claims
        if is_named_for_others(file, place, claims.project):
            return self._opening_despite_name(entry) or Unneeded.OTHER_PLATFORM
        if names_mac(place) and names_arm64(place) and file.content is not Content.PE:
            return Usage.CERTAIN
        if self._counterparts.exist_for(file):
            return Unneeded.HAS_COUNTERPART
        if file.arm64 or file.content is Content.PE:
            return Unneeded.OTHER_PLATFORM
        main = self.is_main(file) or entry.role is Role.MODULE
        if file.content is Content.ELF and entry.role is not Role.MODULE:
            return MaybeUnused.LINUX_PROGRAM if main and claims.arm64 else Unneeded.OTHER_PLATFORM
        if not claims.arm64 and file.macho and entry.role is Role.EXECUTABLE:
            return MaybeUnused.ROSETTA
        return Usage.CERTAIN if main else MaybeUnused.SIDE_FILE

    def _opening_despite_name(self, entry: EntryPoint) -> Opening | None:
        """In a download only for arm64, a main program's name may say what it compiles or emulates.

        That is plain in `x86_64-elf-gcc`. `qemu-system-x86_64` could as well be an Intel extra.
        """
        file, claims = entry.file, self.package.claims
        folder, _, name = self.place(file).rpartition("/")
        is_mac_program = file.image and "macOS" in file.image.platforms
        if not (is_mac_program and entry.role is Role.EXECUTABLE and self.is_main(file)):
            return None
        if not claims.arm64 or claims.universal or names_other_platform(folder, claims.project):
            return None
        if self._counterparts.exist_for(file):
            return None
        named = platform_in(name)
        is_prefix = named.start == 0 and named.end < len(name)
        return Usage.CERTAIN if is_prefix else MaybeUnused.NAMED_FOR_OTHERS

    @cached_property
    def _has_openers(self) -> bool:
        return any(entry.role is not Role.LIBRARY and entry.file.arm64 for entry in self.entries)

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        """Whatever opens a library lends it its own rpaths, which we cannot see."""
        if entry.role is not Role.LIBRARY or install_name.startswith("/"):
            return None
        return self._by_install_name.get(install_name)

    @cached_property
    def _by_install_name(self) -> dict[str | None, File]:
        return {file.arm64.install_name: file for file in self.tree.binaries if file.arm64}
