"""Decides how surely Apple Silicon opens each of a wheel's native files.

What the evaluated code does comes first. Names decide only where it shows nothing.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.files import MaybeUnused, Unneeded
from mac_artifact_check._doubts.wheels import CodeDoubt
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._loaders.counterparts import (
    Arm64Counterparts,
    bare_path,
    is_named_for_others,
)
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.extensions import Extension
from mac_artifact_check._loaders.cpython.results import Reach
from mac_artifact_check._loaders.cpython.sources import is_test
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Role, Usage
from mac_artifact_check._platforms import names_mac


def in_bin(file: File) -> bool:
    return file.path.startswith("bin/") and file.path.count("/") == 1


def has_source_twin(wheel: Package, extension: Extension) -> bool:
    folder, _, leaf = extension.file.path.rpartition("/")
    return f"{folder}/{leaf.partition('.')[0]}.py" in wheel.files


def _is_named_for_others(wheel: Package, file: File) -> bool:
    return is_named_for_others(file, file.name, wheel.claims.project)


class ModuleOpenings:
    def __init__(
        self, wheel: Package, code: PythonCode, modules: Mapping[str, Sequence[Extension]]
    ) -> None:
        self._wheel, self._code, self._modules = wheel, code, modules

    def of(self, extension: Extension) -> Opening:
        file = extension.file
        if not runs_on_mac(file) and self._loses_to_a_rival(extension):
            return Unneeded.HAS_COUNTERPART
        reach = self._code.reach(file, is_module=True)
        is_top_level = "." not in extension.module
        certain = reach >= Reach.MODULE or (is_top_level and reach is Reach.UNSEEN)
        if is_test(file.name) and reach < Reach.MODULE:
            return Unneeded.TEST_DATA
        if runs_on_mac(file):
            return Usage.CERTAIN if certain else Usage.NAMED
        if reach is not Reach.START and self._has_counterpart(extension):
            return Unneeded.HAS_COUNTERPART
        if not extension.named_for_mac:
            return self._of_foreign(extension, certain)
        return Usage.CERTAIN if certain else self._of_unloadable(file, reach)

    def _of_unloadable(self, file: File, reach: Reach) -> Opening:
        if reach is Reach.ELSEWHERE:
            return Unneeded.OTHER_PLATFORM
        if reach is not Reach.UNSEEN and self._natives.paths:
            return MaybeUnused.GUARDED_IMPORT
        named_for_others = _is_named_for_others(self._wheel, file)
        return MaybeUnused.NAMED_FOR_OTHERS if named_for_others else Usage.NAMED

    def _of_foreign(self, extension: Extension, certain: bool) -> Opening:
        """A Mac passes over a Linux or Windows suffix, so what matters is who needs the module."""
        claims_arm64 = self._wheel.claims.arm64
        if has_source_twin(self._wheel, extension):
            return Unneeded.HAS_SOURCE_TWIN
        if not certain:
            return MaybeUnused.FOREIGN_MODULE if claims_arm64 else Unneeded.OTHER_PLATFORM
        windows_part = extension.file.content is Content.PE and "." in extension.module
        return MaybeUnused.FOREIGN_MODULE if windows_part and not claims_arm64 else Usage.CERTAIN

    @cached_property
    def _natives(self) -> Arm64Counterparts:
        return Arm64Counterparts([e.file for builds in self._modules.values() for e in builds])

    def _rivals(self, extension: Extension) -> list[Extension]:
        builds = self._modules[extension.module]
        return [each for each in builds if each.named_for_mac and runs_on_mac(each.file)]

    def _loses_to_a_rival(self, extension: Extension) -> bool:
        """Python takes the most specific suffix, and never tries a second file."""
        rivals = self._rivals(extension)
        return any(not extension.named_for_mac or each.abi > extension.abi for each in rivals)

    def _has_counterpart(self, extension: Extension) -> bool:
        if self._rivals(extension):
            return False
        if _is_named_for_others(self._wheel, extension.file):
            return self._natives.exist_for(extension.file)
        # A module of the same name in another package is another module.
        return bare_path(extension.file) in self._natives.paths


class FileOpenings:
    """Decides for libraries and programs."""

    def __init__(self, wheel: Package, code: PythonCode, entries: Sequence[EntryPoint]) -> None:
        self._wheel, self._code, self._entries = wheel, code, entries
        self.tried: list[File] = []  # those that the surveyed code tries to open
        self.chosen: list[File] = []  # those that it picks for Apple Silicon in particular

    def of(self, entry: EntryPoint) -> Opening:
        file = entry.file
        if is_test(file.name):
            return Unneeded.TEST_DATA
        if file in self.chosen:
            return Usage.CERTAIN
        if in_bin(file) and entry.role is Role.EXECUTABLE:
            return (not runs_on_mac(file) and self._excuse(file)) or Usage.CERTAIN
        # Linux and Windows files are common, and not worth a look unless a Mac was seen to try.
        is_for_mac = file.macho or file.path.endswith(".dylib")
        reach = self._code.reach(file) if is_for_mac or file in self.tried else Reach.UNSEEN
        if runs_on_mac(file):
            return self._of_native(file, reach)
        if found := self._of_unloadable(file, reach):
            return found
        is_named = reach is not Reach.UNSEEN or self._code.names(file)
        return self._excuse(file) or (Usage.NAMED if is_named else Usage.UNMENTIONED)

    def _of_native(self, file: File, reach: Reach) -> Opening:
        if reach >= Reach.MODULE:
            return Usage.CERTAIN
        if reach is Reach.CAUGHT and self._has_native_module:
            return CodeDoubt.CARRIES_ON
        is_named = reach is not Reach.UNSEEN or self._code.names(file)
        return Usage.NAMED if is_named else Usage.UNMENTIONED

    def _of_unloadable(self, file: File, reach: Reach) -> Opening | None:
        if reach is Reach.START:
            return Usage.CERTAIN
        if reach is Reach.ELSEWHERE:
            return Unneeded.OTHER_PLATFORM
        if reach is Reach.UNSEEN or any(map(runs_on_mac, self.tried)):
            return None  # the code may have an arm64 file instead
        if not self._natives:
            if file.macho and reach >= Reach.HANDED:
                return Usage.CERTAIN
            return CodeDoubt.CARRIES_ON if reach is Reach.CAUGHT else CodeDoubt.MAY_BE_UNREACHED
        is_sure = reach is Reach.MODULE or (reach is Reach.CALL and not self._has_native_module)
        return Usage.CERTAIN if file.macho and is_sure else None

    @cached_property
    def _natives(self) -> list[EntryPoint]:
        return [entry for entry in self._entries if runs_on_mac(entry.file)]

    @cached_property
    def _has_native_module(self) -> bool:
        return any(entry.role is Role.MODULE for entry in self._natives)

    @cached_property
    def _counterparts(self) -> Arm64Counterparts:
        return Arm64Counterparts([e.file for e in self._natives if e.role is not Role.MODULE])

    def _excuse(self, file: File) -> Doubt | None:
        """Returns why a file that no Apple Silicon Mac can load may be there all the same."""
        if self._counterparts.exist_for(file):
            return Unneeded.HAS_COUNTERPART
        for_others = _is_named_for_others(self._wheel, file)
        for_mac = file.macho or file.path.endswith(".dylib")
        if not for_mac and not names_mac(file.name.partition("/")[2]):
            is_ours = in_bin(file) and file.content is not Content.PE and not for_others
            return None if is_ours else Unneeded.OTHER_PLATFORM
        if for_others:
            named = self._code.names(file)
            return MaybeUnused.NAMED_FOR_OTHERS if named else Unneeded.OTHER_PLATFORM
        return None
