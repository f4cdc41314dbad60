"""What a user opens in a release asset: its programs, or else its libraries."""

from collections.abc import Sequence
from functools import cached_property

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.hosts import is_interpreter_symbol
from mac_artifact_check._loaders.plan import EntryPoint, Role, Usage
from mac_artifact_check._loaders.shipped import ShippedPlan
from mac_artifact_check._macho.facts import EXECUTABLE_ORDINAL, FLAT_ORDINAL


class AssetPlan(ShippedPlan):
    def __init__(self, package: Package, companions: Sequence[Package]) -> None:
        super().__init__(package, companions)
        if any(entry.role is Role.EXECUTABLE and entry.file.macho for entry in self.entries):
            self.not_checked.append(
                "Gatekeeper and notarization, which apply when a browser downloads a program."
            )
        self._host_unknown = any(e.role is Role.LIBRARY and _looks_up(e.file) for e in self.entries)
        if self._host_unknown:
            self.not_checked.append(
                "Symbols that its libraries expect of the program that loads them."
            )

    def is_module(self, file: File) -> bool:
        return file.path.endswith(".node")

    def place(self, file: File) -> str:
        if self.package.format == "binary":
            return "file"  # its name is the claim, and no excuse
        return file.name.removeprefix(self._top_folder)

    @cached_property
    def _top_folder(self) -> str:
        tops = {"".join(path.partition("/")[:2]) for path in self.package.files}
        top = tops.pop() if len(tops) == 1 else ""
        return top if top.endswith("/") and not top.endswith(".app/") else ""

    def stray_usage(self, entry: EntryPoint) -> Usage:
        claims = self.package.claims
        if claims.arm64 or self.has_mac_code:
            return super().stray_usage(entry)
        if any(c.claims.arm64 and c.claims.project == claims.project for c in self.companions):
            return Usage.FOREIGN  # `tool-macos` beside `tool-macos-arm64` is the Intel build
        for_mac = any(target.apple_silicon for target in claims.targets) and not self.package.nested
        if for_mac and not entry.file.macho and self.is_main(entry.file):
            return Usage.CERTAIN
        return super().stray_usage(entry)

    def host_exports(self, symbol: str) -> bool:
        return self._host_unknown or is_interpreter_symbol(symbol)

    def made_executable(self, file: File) -> str:
        return "" if self.is_main(file) else "it lies deep in the archive, and may be copied first"


def _looks_up(file: File) -> bool:
    imports = file.arm64.imports if file.arm64 else ()
    return any(each.ordinal in (EXECUTABLE_ORDINAL, FLAT_ORDINAL) for each in imports)
