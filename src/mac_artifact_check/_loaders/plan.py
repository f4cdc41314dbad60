"""What a host program would open in a package. Each ecosystem's loader subclasses `Plan`."""

from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import NamedTuple

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders.tree import Tree


class Role(Enum):
    MODULE = "module"  # the host opens it: a Python extension, a JNI library, a Node addon
    EXECUTABLE = "executable"
    LIBRARY = "library"  # nothing links it, so something may open it by name


class Usage(IntEnum):
    """How sure it is that an Apple Silicon Mac opens a file."""

    FOREIGN = 0  # it serves another platform
    UNMENTIONED = 1  # no code names it
    OPTIONAL = 2  # the package is known to work without it, so its faults are warnings
    NAMED = 3  # code names it, and may or may not depend on it
    CERTAIN = 4


class EntryPoint(NamedTuple):
    """A file that is opened directly, and not through another's link. It may be no Mach-O."""

    file: File
    role: Role
    component: str = ""  # the bundled library that it belongs to, in a fat jar
    needs_export: str = ""  # a symbol that the host looks up in it


class Plan:
    host = "the program"  # as named in findings
    binds_lazily = True  # a missing lazy symbol fails at its first call, not at load

    def __init__(self, package: Package, tree: Tree, entries: Sequence[EntryPoint]) -> None:
        self.package = package
        self.tree = tree  # the package's files and its companions', where dyld will see them
        self.entries = entries  # a LIBRARY that another entry's links reach is passed over
        self.not_checked: list[str] = []
        self.limits = Limits()
        self._steps = 0

    def spend(self, steps: int) -> None:
        """Each entry point is loaded afresh, so the work can outgrow the input and is counted."""
        self._steps += steps
        if self._steps > self.limits.table_entries:
            self.limits.enforce("table_entries", self._steps, "the work of following its links")

    def usage(self, entry: EntryPoint) -> Usage:
        """Asked only about entry points with a fault, so it may read the package's code."""
        return Usage.NAMED if entry.role is Role.LIBRARY else Usage.CERTAIN

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        """The library with this install name that is in the process before `entry` is opened."""
        return None

    def host_exports(self, symbol: str) -> bool:
        """Whether the host program itself satisfies a flat lookup of this symbol."""
        return False

    def host_provides(self, link: str) -> bool:
        """Whether the host program has this library loaded, or on its own rpaths."""
        return False

    def absent_providers(self, clues: Sequence[str]) -> tuple[str, ...]:
        """Requirements, not given as companions, that may hold what these link paths seek."""
        return ()

    def made_at_install(self, link: str) -> str:
        """How a library that the artifact lacks may appear when it is installed, if it may."""
        return ""

    def made_executable(self, file: File) -> str:
        """What may set a file's missing exec bit before it is run, if anything does."""
        return ""

    def installed_path(self, path: str) -> str:
        """An absolute path in a load command, after the installer has rewritten it.

        A path that ends up inside the tree starts with `tree.ROOT`.
        """
        return path
