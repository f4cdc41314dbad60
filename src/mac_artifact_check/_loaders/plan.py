"""What a host program would open in a package. Each ecosystem's loader subclasses `Plan`."""

from collections.abc import Sequence
from enum import Enum, IntEnum, auto
from typing import Literal, NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.files import Unneeded
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._gaps import Gap
from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders.tree import Tree
from mac_artifact_check._model import Signing


class Role(Enum):
    MODULE = "module"  # the host opens it: a Python extension, a JNI library, a Node addon
    EXECUTABLE = "executable"
    LIBRARY = "library"  # nothing links it, so something may open it by name


class Usage(IntEnum):
    """How much it matters that a file loads on an Apple Silicon Mac."""

    FOREIGN = 0  # an `Unneeded` doubt says that it is not opened there
    OPTIONAL = 1  # another doubt says that the package may work without it
    UNMENTIONED = 2  # no code names it, and nothing excuses it
    NAMED = 3  # code names it, and may or may not depend on it
    CERTAIN = 4


# The two lowest usages can only be given as the doubt that leads to them.
Opening = Literal[Usage.UNMENTIONED, Usage.NAMED, Usage.CERTAIN] | Doubt


def usage_of(opening: Opening) -> Usage:
    if isinstance(opening, Usage):
        return opening
    return Usage.FOREIGN if isinstance(opening, Unneeded) else Usage.OPTIONAL


class EntryPoint(NamedTuple):
    """A file that is opened directly, and not through another's link. It may be no Mach-O."""

    file: File
    role: Role
    component: str = ""  # the bundled library that it belongs to, in a fat jar
    needs_export: str = ""  # a symbol that the host looks up in it


class Suppliers(NamedTuple):
    """Packages that were not given and may hold a library, and the doubt that this raises."""

    doubt: Doubt
    names: tuple[str, ...] = ()


class Absent(Enum):
    """What the host looks for in a package on Apple Silicon, and does not find."""

    MAIN_ADDON = auto()
    PREBUILD = auto()
    PLATFORM_PACKAGE = auto()


class Absence(NamedTuple):
    what: Absent
    nearest: str  # the name that was looked for, or the closest thing to it that is there
    paths: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()


class Plan:
    binds_lazily = True  # a missing lazy symbol fails at its first call, not at load
    reads_code = False  # `Usage.NAMED` and `UNMENTIONED` come from the package's own code
    is_downloaded = False  # users fetch it with a browser, so Gatekeeper judges it
    shares_a_prefix = False  # other packages put libraries where even its programs look

    def __init__(self, package: Package, tree: Tree, entries: Sequence[EntryPoint]) -> None:
        self.package = package
        self.tree = tree  # the package's files and its companions', where dyld will see them
        self.entries = entries  # a LIBRARY that another entry's links reach is passed over
        self.left_out: list[EntryPoint] = []  # other systems' files, unless the user requires them
        self.gaps: list[Gap] = []
        self.absences: list[Absence] = []
        self.signing: tuple[Signing, ...] = ()  # who signed it, once it has been examined
        self.limits = Limits()
        self._steps = 0

    def spend(self, steps: int) -> None:
        """Each entry point is loaded afresh, so the work can outgrow the input and is counted."""
        self._steps += steps
        if self._steps > self.limits.table_entries:
            self.limits.enforce("table_entries", self._steps, "the work of following its links")

    def opening(self, entry: EntryPoint) -> Opening:
        """How surely the file is opened, or why it may not be.

        It is asked only about entry points with a fault, so it may read the package's code.
        """
        return Usage.NAMED if entry.role is Role.LIBRARY else Usage.CERTAIN

    def may_be_doubted(self, entry: EntryPoint) -> bool:
        """Whether `opening` could be a doubt. Saying no spares reading the package's code."""
        return True

    def usage(self, entry: EntryPoint) -> Usage:
        return usage_of(self.opening(entry))

    def programs(self) -> list[File]:
        """The programs that users take out of a download and start by themselves."""
        return []

    def already_loaded(self, install_name: str, entry: EntryPoint) -> File | None:
        """The library with this install name that is in the process before `entry` is opened."""
        return None

    def host_exports(self, symbol: str) -> bool:
        """Whether the host program itself satisfies a flat lookup of this symbol."""
        return False

    def host_provides(self, link: str) -> bool:
        """Whether the host program has this library loaded, or on its own rpaths."""
        return False

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        """Who may hold the library that this link of `importer` does not find."""
        return None

    def symbol_suppliers(
        self, symbols: Sequence[str], importers: Sequence[File]
    ) -> Suppliers | None:
        """Who may define these symbols, which nothing in the tree or the system does."""
        return None

    def other_builds(self, file: File) -> Sequence[File]:
        """Returns the files that the package's code may choose in this one's place."""
        return ()

    def requirements_loaded_before(self, entry: EntryPoint) -> tuple[str, ...]:
        """The requirements, not given, that the package's code loads before it opens this file."""
        return ()

    def needs_by_name(self, file: File) -> bool:
        """Whether the package fails if this file is there only under a name in another case."""
        return False

    def made_at_install(self, link: str) -> bool:
        """Whether an install script may supply a library that the artifact lacks."""
        return False

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        """Why a program that is installed without its exec bit may run all the same."""
        return None

    def lacks_exec_bit(self, file: File) -> bool:
        return file.mode is not None and not file.mode & 0o111

    def installed_path(self, path: str) -> str:
        """An absolute path in a load command, after the installer has rewritten it.

        A path that ends up inside the tree starts with `tree.ROOT`.
        """
        return path
