"""What is opened in a conda package, whose run dependencies fill the same prefix."""

import re
from collections.abc import Sequence
from posixpath import basename

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._doubts.links import LinkDoubt, SymbolDoubt
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.hosts import is_interpreter_symbol
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Role, Suppliers, Usage
from mac_artifact_check._loaders.shipped import ShippedPlan

_EXTENSION = re.compile(r"lib/python[^/]+/.+\.(?:cpython-[^/]+|abi3)\.so")
_MAIN_PLACE = re.compile(r"(?:s?bin|lib)/[^/]+")
_HOLDS_NO_CODE = re.compile(r"python_abi|ca-certificates|tzdata|_.*|font.*-.*")


class CondaPlan(ShippedPlan):
    shares_a_prefix = True

    def __init__(self, package: Package, companions: Sequence[Package]) -> None:
        needed, self._absent = _closure(package, companions)
        super().__init__(package, needed)
        images = (entry.file.arm64 for entry in self.entries if entry.file.arm64)
        links = {link.name for image in images for link in image.links if not link.weak}
        if unseen := sorted(map(basename, filter(self.host_provides, links))):
            self.gaps.append(Gap(Unchecked.RUN_DEPENDENCIES, tuple(unseen), self._absent))

    def is_module(self, file: File) -> bool:
        return bool(_EXTENSION.fullmatch(file.path))

    def is_main(self, file: File) -> bool:
        return bool(_MAIN_PLACE.fullmatch(file.path))

    def opening(self, entry: EntryPoint) -> Opening:
        if entry.role is Role.LIBRARY and entry.file.arm64 and self.is_main(entry.file):
            return Usage.CERTAIN  # other packages link it
        return super().opening(entry)

    def host_exports(self, symbol: str) -> bool:
        return is_interpreter_symbol(symbol)

    def host_provides(self, link: str) -> bool:
        in_prefix = link.startswith(("@rpath/", "@loader_path/"))
        return bool(self._absent) and in_prefix and not self.tree.named(basename(link))

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        """Its run dependencies fill the prefix that its rpaths lead into."""
        return Suppliers(LinkDoubt.LEANS_ON_ANOTHER, self._absent) if self._absent else None

    def symbol_suppliers(
        self, symbols: Sequence[str], importers: Sequence[File]
    ) -> Suppliers | None:
        return Suppliers(SymbolDoubt.NOT_GIVEN, self._absent) if self._absent else None

    def made_at_install(self, link: str) -> bool:
        return f"bin/.{self.package.claims.project}-post-link.sh" in self.package.files

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        runs_in_place = file.path.startswith(("bin/", "sbin/", "libexec/"))
        return None if runs_in_place else PackingDoubt.MAY_BE_COPIED


def _closure(package: Package, given: Sequence[Package]) -> tuple[list[Package], tuple[str, ...]]:
    """The run dependencies, direct or not, that were given, and the names of the rest."""
    by_name = {each.claims.project: each for each in given if not each.skip_reason}
    needed, seen, absent = [package], {package.claims.project}, []
    for each in needed:
        for name, *_ in each.claims.requirements:
            if name in seen:
                continue
            seen.add(name)
            if name in by_name:
                needed.append(by_name[name])
            elif not _HOLDS_NO_CODE.fullmatch(name):
                absent.append(name)
    return needed[1:], tuple(absent)
