"""What a user opens in a release asset: its programs, or else its libraries."""

from collections.abc import Sequence
from functools import cached_property

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._doubts.files import Unneeded
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.hosts import is_interpreter_symbol
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Role, Usage
from mac_artifact_check._loaders.shipped import ShippedPlan
from mac_artifact_check._macho.facts import EXECUTABLE_ORDINAL, FLAT_ORDINAL


class AssetPlan(ShippedPlan):
    is_downloaded = True

    def __init__(
        self, package: Package, companions: Sequence[Package], *, is_one_file: bool = False
    ) -> None:
        self.is_one_file = is_one_file
        super().__init__(package, companions)
        self._host_unknown = any(e.role is Role.LIBRARY and _looks_up(e.file) for e in self.entries)
        if self._host_unknown:
            self.gaps.append(Gap(Unchecked.HOST_SYMBOLS))

    def programs(self) -> list[File]:
        entries = (
            each for each in self.entries if each.role is Role.EXECUTABLE and each.file.macho
        )
        return [each.file for each in entries if self.usage(each) is not Usage.FOREIGN]

    def is_module(self, file: File) -> bool:
        return file.path.endswith(".node")

    def place(self, file: File) -> str:
        if self.is_one_file:
            return "file"  # its name is the claim, and no excuse
        # A disk image or an installer inside the asset is a place of its own.
        return file.name.removeprefix(self._top_folder).rpartition("!/")[2]

    @cached_property
    def _top_folder(self) -> str:
        tops = {"".join(path.partition("/")[:2]) for path in self.package.files}
        top = tops.pop() if len(tops) == 1 else ""
        return top if top.endswith("/") and not top.endswith(".app/") else ""

    def stray_opening(self, entry: EntryPoint) -> Opening:
        claims = self.package.claims
        if claims.arm64 or self.has_mac_code:
            return super().stray_opening(entry)
        if any(c.claims.arm64 and c.claims.project == claims.project for c in self.companions):
            # `tool-macos` beside `tool-macos-arm64` is the Intel build.
            return Unneeded.INTEL_DOWNLOAD
        for_mac = any(target.apple_silicon for target in claims.targets) and not self.package.nested
        if for_mac and not entry.file.macho and self.is_main(entry.file):
            return Usage.CERTAIN
        return super().stray_opening(entry)

    def host_exports(self, symbol: str) -> bool:
        return self._host_unknown or is_interpreter_symbol(symbol)

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        return None if self.is_main(file) else PackingDoubt.MAY_BE_COPIED


def _looks_up(file: File) -> bool:
    imports = file.arm64.imports if file.arm64 else ()
    return any(each.ordinal in (EXECUTABLE_ORDINAL, FLAT_ORDINAL) for each in imports)
