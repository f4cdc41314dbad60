"""Which files CPython takes for extension modules, and which Pythons can import them."""

import re
from typing import NamedTuple

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._formats.wheel import read_metadata
from mac_artifact_check._formats.wheel_tags import runtimes
from mac_artifact_check._loaders.cpython.sources import module_name
from mac_artifact_check._loaders.exports import Exports

_EXTENSION_NAME = re.compile(
    r"(?:^|/)\w+(?:\.(?P<abi>(?:cpython|abi3|pypy|graalpy)[\w-]*|cp3\w+-win\w+))?\.(?:so|pyd)$"
)
_CPYTHON_ON_MAC = re.compile(r"cpython-3(\d+t?)-darwin")
_MAC_PYTHONS = range(9, 15)  # the released minor versions that run natively on Apple Silicon


class Extension(NamedTuple):
    file: File
    module: str
    abi: str  # "cpython-312-darwin", "abi3", or empty for a plain .so

    @property
    def init_symbol(self) -> str:
        return "_PyInit_" + self.module.rpartition(".")[2]

    @property
    def any_python(self) -> bool:
        return self.file.path.endswith(".so") and (not self.abi or self.abi.startswith("abi3"))

    @property
    def named_for_mac(self) -> bool:
        return self.any_python or self.abi.endswith("darwin")

    @property
    def python(self) -> str | None:
        """The one CPython that imports it on a Mac, such as "12" or "13t"."""
        match = _CPYTHON_ON_MAC.fullmatch(self.abi)
        return match[1] if match else None

    def exports_init(self) -> bool:
        exports, name = Exports(), self.init_symbol
        # The last is what PyPy calls in a module that cffi made.
        prefixes = ("_PyInit_", "_PyModExport_", *["__cffi_pypyinit_"] * ("pypy" in self.abi))
        forms = [name.replace("_PyInit_", prefix, 1) for prefix in prefixes]
        return not name.isascii() or any(exports.find(self.file, form) for form in forms)


def as_extension(file: File) -> Extension | None:
    """Judged by name and place alone: a support library may look the same."""
    if "/site-packages/" in file.path and (match := _EXTENSION_NAME.search(file.name)):
        return Extension(file, module_name(file.name), match["abi"] or "")
    return None


def admitted_pythons(wheel: Package) -> list[str]:
    """The Pythons that install the wheel, spelled as `Extension.python` is."""
    admitted = []
    for runtime in sorted(runtimes(wheel.claims.targets)):
        if exact := re.fullmatch(r"cp3(\d+t?)", runtime):
            admitted.append(exact[1])
        elif open_ended := re.fullmatch(r"(?:py3|cp3)(\d{0,2})(?:-abi3)?", runtime):
            minors = [minor for minor in _MAC_PYTHONS if minor >= int(open_ended[1] or 0)]
            admitted += map(str, _allowed_by_metadata(wheel, minors))
    return list(dict.fromkeys(admitted))


def _allowed_by_metadata(wheel: Package, minors: list[int]) -> list[int]:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(read_metadata(wheel).get("requires_python", ""))
    except InvalidSpecifier:
        return minors
    return [minor for minor in minors if f"3.{minor}.0" in allowed or f"3.{minor}.99" in allowed]
