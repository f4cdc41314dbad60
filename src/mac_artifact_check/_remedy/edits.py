"""The changes that mend a fault, as data."""

from dataclasses import dataclass

from mac_artifact_check._versions import MacOS

Container = tuple[str, ...]


@dataclass(frozen=True)
class Edit:
    container: Container  # the nested archives that lead to the member, outermost first
    member: str  # as its archive spells it

    @property
    def place(self) -> Container:
        return (*self.container, self.member)


class BinaryEdit(Edit):
    """A change inside a Mach-O file. A fault that has one has a `Sign` as well."""


@dataclass(frozen=True)
class Relink(BinaryEdit):
    old: str
    new: str
    arm64_only: bool = False  # the new library may lack Intel code, which then keeps its link


@dataclass(frozen=True)
class AddLink(BinaryEdit):
    """Links the arm64 code to one more library."""

    link: str


@dataclass(frozen=True)
class LinkProvider(BinaryEdit):
    """Stands for an `AddLink` to whichever of the user's libraries defines these symbols."""

    symbols: tuple[str, ...]


@dataclass(frozen=True)
class Unlink(BinaryEdit):
    """Removes a link. Its symbols are then looked up in the process that loads the file."""

    link: str


class MergeLinks(BinaryEdit):
    """Leaves one of each link that is repeated."""


@dataclass(frozen=True)
class MergeRpaths(BinaryEdit):
    """Leaves the first of each rpath that is repeated."""

    rpaths: tuple[str, ...]  # all that the file has now, in order


class ClearZeroFillOffsets(BinaryEdit):
    pass


class AlignStringPool(BinaryEdit):
    pass


@dataclass(frozen=True)
class Sign(BinaryEdit):
    """Signs ad hoc, after every other edit."""

    has_certificate: bool = False  # signing discards a Developer ID or similar signature


@dataclass(frozen=True)
class Copy(Edit):
    """Makes `member` a copy of `source`, replacing whatever has that name."""

    source: str  # another member or, if `outside`, the link to a library that the artifact lacks
    outside: bool = False
    needed_by: str = ""  # the member that links a library from outside, unless that replaces one


@dataclass(frozen=True)
class Move(Edit):
    """Renames a member, or a folder with all that it holds."""

    target: str


class Chmod(Edit):
    """Makes the member a regular file with its exec bits set."""


@dataclass(frozen=True)
class Retag(Edit):
    """Gives a wheel another tag, in its name and its metadata. `member` is its own file name."""

    tag: str  # such as cp312-cp312-macosx_11_0_arm64
    raises_to: MacOS | None = None  # set if the tag shuts out versions of macOS that it admitted

    @property
    def new_name(self) -> str:
        return f"{self.member.rsplit('-', 3)[0]}-{self.tag}.whl"
