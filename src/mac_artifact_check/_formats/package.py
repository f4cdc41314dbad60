"""A file modelled as its installer would leave it."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._formats.envelopes import Envelope
from mac_artifact_check._macho.facts import Image, MachO
from mac_artifact_check._macho.reader import OpenStream
from mac_artifact_check._model import Target
from mac_artifact_check._versions import MacOS


class Content(Enum):
    """What a file's first bytes say that it is."""

    MACHO = "a Mach-O file"
    ELF = "a Linux ELF file"
    PE = "a Windows PE file"
    ZIP = "a zip archive"
    LFS_POINTER = "a Git LFS pointer"
    UNKNOWN = "stored in a form that cannot be read"
    OTHER = "not a Mach-O file"


NATIVE = (Content.MACHO, Content.ELF, Content.PE)


class File(NamedTuple):
    path: str  # once installed, relative to the root that companions share
    name: str  # as shown in reports and matched by settings
    member: str  # in the archive
    size: int
    content: Content = Content.OTHER
    mode: int | None = None  # None where the artifact cannot carry file modes
    symlink: str | None = None  # its target, if the installer makes a link of it
    macho: MachO | None = None
    signed_by_attributes: bool = False  # its extended attributes hold a code signature
    inline_attributes: bool = False  # a zip has a `._` member beside it, which `unzip` leaves there

    @property
    def image(self) -> Image | None:
        return self.macho.image if self.macho else None

    @property
    def arm64(self) -> Image | None:
        return self.macho.arm64 if self.macho else None


class Requirement(NamedTuple):
    name: str  # normalised as its ecosystem does
    versions: str = ""  # in its ecosystem's syntax
    optional: bool = False


class Claims(NamedTuple):
    """What an artifact says of itself, in its name and its metadata."""

    project: str = ""
    version: str = ""
    targets: tuple[Target, ...] = ()
    min_macos: MacOS | None = None
    arm64: bool = False  # it names Apple Silicon, as opposed to any platform
    universal: bool = False  # it names Intel Macs as well
    requirements: tuple[Requirement, ...] = ()  # those that apply on an Apple Silicon Mac
    bad_tag: str = ""  # why no Apple Silicon installer picks it, though it is meant for one
    right_tag: str = ""  # what it should say instead


class Origin(NamedTuple):
    """A local file to open, with what is known of it beyond its bytes."""

    path: Path
    name: str
    has_modes: bool = True  # False for bare downloads and workflow-artifact wrappers
    project: str = ""  # from its coordinates, where it came from a registry
    version: str = ""
    classifier: str = ""
    folder: str = ""  # the name of the one that it was in before it was downloaded


@dataclass(frozen=True, kw_only=True, eq=False)
class Package:
    origin: Origin
    format: str  # wheel, jar, npm, conda, archive, binary or other
    claims: Claims = Claims()  # noqa: RUF009
    skip_reason: str = ""  # set for another platform's artifact, a checksum, an sdist
    files: Mapping[str, File] = field(default_factory=dict)  # by File.path
    read_member: Callable[[str], bytes] = lambda member: b""
    join_members: Callable[[Iterable[str]], Iterator[bytes]] | None = None
    member_opener: Callable[[str], OpenStream] | None = None
    folders: frozenset[str] = frozenset()  # those that a release asset lists, empty or not
    envelopes: tuple[Envelope, ...] = ()  # the disk images and installers, outermost first
    nested: tuple["Package", ...] = ()  # jars inside it; their File.name says `outer!/inner`
    not_checked: tuple[str, ...] = ()

    def read(self, path: str) -> bytes:
        """One installed file's bytes, read on demand and within the read-bytes limit."""
        return self.read_member(self.files[path].member)

    def read_joined(self, paths: Iterable[str]) -> Iterator[bytes]:
        """Many files' bytes end to end, in pieces that each hold one whole file or several."""
        members = (self.files[path].member for path in paths)
        return self.join_members(members) if self.join_members else map(self.read_member, members)

    def opener(self, path: str) -> OpenStream:
        """A picklable way to stream one installed file."""
        if self.member_opener:
            return self.member_opener(self.files[path].member)
        return partial(io.BytesIO, self.read(path))
