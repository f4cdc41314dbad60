"""What is opened in a conda package, whose run dependencies fill the same prefix."""

import re
from collections.abc import Sequence
from posixpath import basename

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.hosts import is_interpreter_symbol
from mac_artifact_check._loaders.plan import EntryPoint, Role, Usage
from mac_artifact_check._loaders.shipped import ShippedPlan

_EXTENSION = re.compile(r"lib/python[^/]+/.+\.(?:cpython-[^/]+|abi3)\.so")
_MAIN_PLACE = re.compile(r"(?:s?bin|lib)/[^/]+")
_HOLDS_NO_CODE = re.compile(r"python_abi|ca-certificates|tzdata|_.*|font.*-.*")


class CondaPlan(ShippedPlan):
    host = "its run dependencies"

    def __init__(self, package: Package, companions: Sequence[Package]) -> None:
        needed, self._absent = _closure(package, companions)
        super().__init__(package, needed)
        images = (entry.file.arm64 for entry in self.entries if entry.file.arm64)
        links = {link.name for image in images for link in image.links if not link.weak}
        if unseen := sorted(map(basename, filter(self.host_provides, links))):
            self.not_checked.append(
                f"Links to {_some(unseen)}, which its run dependencies should hold: "
                f"pass {_some(self._absent)} with --with."
            )

    def is_module(self, file: File) -> bool:
        return bool(_EXTENSION.fullmatch(file.path))

    def is_main(self, file: File) -> bool:
        return bool(_MAIN_PLACE.fullmatch(file.path))

    def usage(self, entry: EntryPoint) -> Usage:
        if entry.role is Role.LIBRARY and entry.file.arm64 and self.is_main(entry.file):
            return Usage.CERTAIN  # other packages link it
        return super().usage(entry)

    def host_exports(self, symbol: str) -> bool:
        return is_interpreter_symbol(symbol)

    def host_provides(self, link: str) -> bool:
        in_prefix = link.startswith(("@rpath/", "@loader_path/"))
        return bool(self._absent) and in_prefix and not self.tree.named(basename(link))

    def absent_providers(self, clues: Sequence[str]) -> tuple[str, ...]:
        return self._absent

    def made_at_install(self, link: str) -> str:
        script = f"bin/.{self.package.claims.project}-post-link.sh"
        return "its post-link script may supply it" if script in self.package.files else ""

    def made_executable(self, file: File) -> str:
        runs_in_place = file.path.startswith(("bin/", "sbin/", "libexec/"))
        return "" if runs_in_place else "it lies outside bin/, and may be copied first"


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


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
