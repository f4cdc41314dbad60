"""The computer that the code seems to run on: its platform, its disk and its dynamic loader."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

PREFIX = "/venv"  # the environment that the wheel is installed in
HOME = "/Users/user"  # also the working folder, at first
_PYTHON_FOLDER = re.compile(rf"^{PREFIX}/lib/python3\.(?:\d+|x)t?(?=/|$)")
# A clean computer has no Homebrew, no MacPorts and nothing in the user's own folders.
_EMPTY_FOLDERS = (PREFIX, "/opt", "/usr/local", "/sw", "/nix", "/Users", "/home", "/Applications")
_NOT_ON_A_MAC = ("/lib", "/usr/lib64", "/usr/lib/lib", "/proc", "/run", "/sys/")


class PythonHost(NamedTuple):
    """What `sys` and `platform` say."""

    platform: str
    system: str
    machine: str
    processor: str
    label: str

    @property
    def is_mac(self) -> bool:
        return self.system == "Darwin"


APPLE_SILICON = PythonHost("darwin", "Darwin", "arm64", "arm", "Apple Silicon")
INTEL_MAC = PythonHost("darwin", "Darwin", "x86_64", "i386", "an Intel Mac")
LINUX = PythonHost("linux", "Linux", "x86_64", "x86_64", "Linux")


class Loading(Enum):
    """What comes of opening a library."""

    WORKS = auto()
    FAILS = auto()
    ABORTS = auto()  # the process ends, whatever the code catches
    UNKNOWN = auto()


@lru_cache(maxsize=4096)
def _key(path: str) -> str:
    return _PYTHON_FOLDER.sub(f"{PREFIX}/lib/python3.x", posixpath.normpath(path)).lower()


class Disk:
    """The installed files, by absolute path. Letter case is ignored, as on a Mac."""

    def __init__(self, paths: Iterable[str]) -> None:
        by_folder = defaultdict(list)
        for path in paths:
            folder, _, leaf = path.rpartition("/")
            by_folder[folder].append(leaf)
        self._folders: dict[str, dict[str, str]] = {}  # each child's real path, by its folded name
        for folder, leaves in by_folder.items():
            children = self._folders.setdefault(_key(folder), {})
            children.update({leaf.lower(): f"{folder}/{leaf}" for leaf in leaves})
            while folder.strip("/"):
                parent, _, leaf = folder.rpartition("/")
                siblings = self._folders.setdefault(_key(parent or "/"), {})
                if leaf.lower() in siblings:
                    break
                siblings[leaf.lower()], folder = folder, parent

    def children(self, folder: str) -> Mapping[str, str] | None:
        return self._folders.get(_key(folder))


@dataclass(frozen=True, kw_only=True)
class Computer:
    """Callbacks are given an installed file's real path, or else the name that the code used."""

    disk: Disk
    read: Callable[[str], str | None]  # a text file, if it is of a size to be read
    load: Callable[[str], Loading]
    has_function: Callable[[str, str], bool] = lambda library, name: True
    host: PythonHost = APPLE_SILICON
    python: int = 12  # the minor version
    implementation: str = "CPython"  # as `platform.python_implementation()` spells it
    macos: int = 11  # a guess at the major version in platform names, so runs note when they use it
    has_native_code: bool = True  # which may create a module that has only a stub
    abi: str = ""  # in its modules' names, if that is not plain CPython's, as in "cpython-314t"
    required: Callable[[str], bool] = lambda package: False  # whether pip installs this import
    # For a control run: files that appear at a second path, and modules that are there after all.
    copies: Mapping[str, str] = field(default_factory=dict)
    supplies_modules: bool = False
    # A source file that `load` fails is not evaluated, and raises something of all these kinds.
    source_errors: tuple[type[BaseException], ...] = (ImportError,)

    @property
    def site_packages(self) -> str:
        return f"{PREFIX}/lib/python3.{self.python}/site-packages"

    @property
    def extension_suffixes(self) -> list[str]:
        """The endings of the extension modules that it imports, its own first."""
        system = "darwin" if self.host.is_mac else "x86_64-linux-gnu"
        stable = ("abi3", "abi3t") if self.abi.endswith("t") or self.python >= 15 else ("abi3",)
        tagged = [f"{each}-{system}" for each in stable if self.python >= 15]
        own = f"{self.abi or f'cpython-3{self.python}'}-{system}"
        return [*(f".{each}.so" for each in (own, *tagged, *stable)), ".so"]

    def find(self, path: str) -> str | None:
        """Returns the real path of the installed file at `path`, if there is one."""
        key = _key(path)
        if copy := next((real for at, real in self.copies.items() if _key(at) == key), None):
            return copy
        folder, _, leaf = key.rpartition("/")
        found = (self.disk.children(folder) or {}).get(leaf)
        return found if self.disk.children(key) is None else None

    def names_in(self, folder: str) -> list[str] | None:
        """Returns the names in a folder, or None if no such folder is installed."""
        children, inside = self.disk.children(folder), _key(folder) + "/"
        added = [
            at.split("/")[inside.count("/")] for at in self.copies if _key(at).startswith(inside)
        ]
        if children is None and not added:
            return None
        return sorted({*map(posixpath.basename, (children or {}).values()), *added})

    def surely_lacks(self, path: str) -> bool:
        """Says whether a path that is not installed is absent, or may be some other package's."""
        inside = _key(path).removeprefix(_key(self.site_packages) + "/")
        if not inside.startswith("/"):
            top = inside.partition("/")[0]
            return self.disk.children(f"{self.site_packages}/{top}") is not None or (
                not self.required(top)
            )
        # Since macOS 11 the system's libraries are in a cache, and have no files.
        if self.host.is_mac and (path.endswith(".dylib") or path.startswith(_NOT_ON_A_MAC)):
            return True
        return any(f"{path}/".startswith(f"{folder}/") for folder in _EMPTY_FOLDERS)
