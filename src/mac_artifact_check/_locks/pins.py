"""What every reader gives: the packages that an Apple Silicon Mac would install."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mac_artifact_check._formats.package import Package
from mac_artifact_check._macos.python import Python
from mac_artifact_check._project import Location
from mac_artifact_check._sources.download import Digest


class LockedFile(NamedTuple):
    name: str
    digest: Digest | None = None


@dataclass(frozen=True, kw_only=True)
class Pin:
    """One package of a lock. It holds no address, since a lock's addresses are never used."""

    registry: str  # the type of its package URL: pypi, npm, maven or conda
    name: str
    version: str  # empty for a requirement that gives a range
    location: Location
    brought_in_by: tuple[str, ...] = ()  # direct dependencies; a direct one names itself
    needs: tuple[str, ...] | None = None  # its dependencies' names or labels, if they are recorded
    allowed: str = ""  # the range that a requirements file gives
    extras: tuple[str, ...] = ()  # those that a requirements file asks for
    files: tuple[LockedFile, ...] | None = None  # None if the lock names no files
    digests: tuple[Digest, ...] = ()  # for a lock that gives hashes without file names
    folder: str = ""  # where npm installs it, or a conda package's "channel/subdir"
    classifier: str = ""
    optional: bool = False  # the installer carries on if this package fails
    index: str = ""  # the host of the registry that the lock names for it, if any
    declared_in: tuple[str, ...] = ()  # the lock tool's options that say where a direct one is set
    is_package: bool = True  # False for the files of an environment that belong to no package

    @property
    def label(self) -> str:
        return f"{self.name} {self.version or self.allowed}".strip()


class Omission(NamedTuple):
    """An npm package whose builds for other platforms are locked, and none for Apple Silicon."""

    parent: Pin
    others: tuple[str, ...]  # the builds that are locked
    name: str = ""  # the missing package, if the lock says what it is called
    version: str = ""


class Misfit(NamedTuple):
    """An entry that makes the installer refuse an Apple Silicon Mac."""

    location: Location
    platforms: tuple[str, ...]  # those that it is limited to
    pin: Pin | None = None  # None if it is the whole lock that is limited


class Unfollowed(NamedTuple):
    """An entry that no registry serves, such as a Git repository or a workspace folder."""

    name: str
    source: str  # such as "a Git repository"


class UnreadLine(NamedTuple):
    """A line of a requirements file that pip would follow, and that the check cannot."""

    location: Location
    why: str  # a sentence


class Install(NamedTuple):
    """What one Apple Silicon Mac gets. A Python lock has one of these for each Python."""

    pins: Sequence[Pin] = ()
    python: Python | None = None
    omissions: Sequence[Omission] = ()
    misfits: Sequence[Misfit] = ()
    unfollowed: Sequence[Unfollowed] = ()
    left_out: Sequence[str] = ()  # optional parts of the lock, such as "the group docs"
    constraints: Sequence[str] = ()  # a requirements file's limits on what its lines bring in
    unresolved: Sequence[str] = ()  # the lines of such a file whose own needs are not known
    unread: Sequence[UnreadLine] = ()


class InstalledTree(NamedTuple):
    """A virtual environment, site-packages or node_modules."""

    install: Install
    packages: Mapping[Pin, Package]  # any other pin stands for its build at the registry
    surroundings: Sequence[Package]  # files that links may lead to, which are not judged
    made_elsewhere: bool  # it was installed for another system


SOME_INDEX = "unknown"  # for a pin that may be from any registry
GIT, FOLDER, ADDRESS = "a Git repository", "a local path", "a web address"
