"""The changes that mend a fault, as data.

`container` lists the archives inside the artifact that lead to the member, outermost first, and is
empty for the artifact's own members. A member is spelled as its archive spells it.
"""

from typing import NamedTuple

Container = tuple[str, ...]


class Relink(NamedTuple):
    container: Container
    member: str
    old: str
    new: str


class AddRpath(NamedTuple):
    """Adds the rpath after all the others."""

    container: Container
    member: str
    rpath: str


class DeleteRpath(NamedTuple):
    """Removes every copy of the rpath."""

    container: Container
    member: str
    rpath: str


class Copy(NamedTuple):
    """Makes `member` a copy of `source`, replacing whatever has that name."""

    container: Container
    member: str
    source: str  # another member or, if `outside`, the link to a library that the artifact lacks
    outside: bool = False


class Move(NamedTuple):
    """Renames a member, or a folder with all that it holds."""

    container: Container
    member: str
    target: str


class Chmod(NamedTuple):
    """Makes the member a regular file with its exec bits set."""

    container: Container
    member: str


class Sign(NamedTuple):
    """Signs ad hoc, after every other edit."""

    container: Container
    member: str
    has_certificate: bool = False  # signing discards a Developer ID or similar signature


class Retag(NamedTuple):
    """Gives a wheel another tag, in its name and its metadata."""

    container: Container
    wheel: str  # its file name
    tag: str  # such as cp312-cp312-macosx_11_0_arm64


Edit = Relink | AddRpath | DeleteRpath | Copy | Move | Chmod | Sign | Retag
