"""The Pythons that run on Apple Silicon: which wheels each one takes, and what markers see."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from mac_artifact_check._versions import FIRST_ARM64, MacOS

if TYPE_CHECKING:
    from packaging.tags import Tag

_IMPLEMENTATIONS = {"cp": "CPython", "pp": "PyPy"}
_PYPY_ABIS = ("pp73", "pp80")
_LATE_PATCH = 99


class Python(NamedTuple):
    """One minor version of Python 3, at its latest patch release."""

    minor: int
    implementation: str = "cp"  # as wheel tags spell it
    free_threaded: bool = False

    def __str__(self) -> str:
        name = "PyPy" if self.implementation == "pp" else "Python"
        return f"{name} 3.{self.minor}{'t' * self.free_threaded}"

    def meets(self, requires_python: str | None) -> bool:
        """Whether some patch release is in this range. Like pip, it ignores an unreadable one."""
        return not requires_python or _meets(self.minor, requires_python)

    def tags(self, platforms: tuple[str, ...]) -> "dict[Tag, int]":
        """The wheel tags that it installs on these platforms, each with its rank; 0 is best."""
        return _ranked_tags(self, platforms)

    def markers(self, macos: MacOS) -> dict[str, str]:
        """Every marker variable but `extra`, so that none is taken from the checking machine."""
        name = _IMPLEMENTATIONS[self.implementation]
        version = f"3.{self.minor}.{_LATE_PATCH}"
        darwin = macos.major + 9 if macos.major < 26 else macos.major - 1
        return {
            "implementation_name": name.lower(),
            "implementation_version": version,
            "os_name": "posix",
            "platform_machine": "arm64",
            "platform_python_implementation": name,
            "platform_release": f"{darwin}.{macos.minor}.0",
            "platform_system": "Darwin",
            "platform_version": f"Darwin Kernel Version {darwin}.{macos.minor}.0",
            "python_full_version": version,
            "python_version": f"3.{self.minor}",
            "sys_platform": "darwin",
        }


# 3.8 was the first to run on Apple Silicon.
RELEASED = tuple(map(Python, range(8, 16)))
MAINTAINED = tuple(python for python in RELEASED if python.minor >= 11)


def pythons_for(runtime: str) -> tuple[Python, ...]:
    """The Pythons that install a wheel built for cp312, cp313t, pp310, cp39-abi3 or py3."""
    if not (match := re.fullmatch(r"(cp|pp|py)3(\d{0,3})(t?)(-abi3)?", runtime)):
        return ()
    kind, minor, threads, stable_abi = match.groups()
    if kind != "py" and minor and not stable_abi:
        return (Python(int(minor), kind, bool(threads)),)
    floor = int(minor or 0)
    return tuple(python for python in RELEASED if python.minor >= floor) or (Python(floor),)


@cache
def mac_platforms(macos: MacOS) -> tuple[str, ...]:
    """The platform tags that an Apple Silicon Mac accepts on this macOS, best first."""
    from packaging import tags

    return tuple(tags.mac_platforms((max(macos, FIRST_ARM64).major, 0), "arm64"))


@cache
def _ranked_tags(python: Python, platforms: tuple[str, ...]) -> "dict[Tag, int]":
    from packaging import tags

    version, name = (3, python.minor), f"{python.implementation}3{python.minor}"
    if python.implementation == "cp":
        own = tags.cpython_tags(version, [name + "t" * python.free_threaded], platforms)
    else:
        own = tags.generic_tags(name, [f"pypy3{python.minor}_{a}" for a in _PYPY_ABIS], platforms)
    supported = dict.fromkeys((*own, *tags.compatible_tags(version, name, platforms)))
    return {tag: rank for rank, tag in enumerate(supported)}


@cache
def _meets(minor: int, requires_python: str) -> bool:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(requires_python)
    except InvalidSpecifier:
        return True
    named = re.findall(rf"\b3\.{minor}\.(\d{{1,3}})\b", requires_python)
    return any(allowed.contains(f"3.{minor}.{patch}") for patch in (0, _LATE_PATCH, *named))
