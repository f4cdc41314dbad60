"""Plain, picklable facts about one Mach-O file."""

from enum import Enum, IntEnum
from typing import NamedTuple

from mac_artifact_check._versions import MacOS

# Library ordinals that name no link.
SELF_ORDINAL = 0
EXECUTABLE_ORDINAL = -1
FLAT_ORDINAL = -2  # any file in the process
WEAK_ORDINAL = -3  # any file in the process that has weak definitions, such as C++ templates

METAL_ARCHITECTURE = "air64"


class FileType(IntEnum):
    OTHER = 0  # objects, dSYM files, stubs, Metal libraries: dyld never loads them
    EXECUTABLE = 2
    DYLIB = 6
    BUNDLE = 8


class Link(NamedTuple):
    name: str
    weak: bool = False
    reexport: bool = False


class Import(NamedTuple):
    name: str  # as spelled in the binary, with its leading underscore
    ordinal: int  # 1-based index into Image.links, or one of the ordinals above
    weak: bool = False
    lazy: bool = False


class SignatureState(Enum):
    VALID = "valid"
    ABSENT = "absent"
    STALE = "stale"  # page hashes no longer match
    MALFORMED = "malformed"


class Signature(NamedTuple):
    state: SignatureState
    detail: str = ""
    has_certificate: bool = False  # signed with an identity, such as a Developer ID
    restricts: bool = False  # it has entitlements, the hardened runtime or library validation
    only_tail: bool = False  # it is stale only in a last page that loading does not read


class Defect(NamedTuple):
    """A structural oddity. Whether dyld minds, and on which macOS, is in `_macos`."""

    kind: str
    detail: str = ""


class Image(NamedTuple):
    """One architecture's slice."""

    architecture: str
    file_type: FileType
    platforms: tuple[str, ...] = ()  # "macOS", "iOS", ...
    minos: MacOS | None = None
    sdk: MacOS | None = None  # MacOS(0, 0) where the linker recorded none
    linker: str = ""
    install_name: str | None = None
    links: tuple[Link, ...] = ()
    rpaths: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()
    chained_fixups: bool = False
    export_trie: bytes = b""
    listed_exports: frozenset[str] = frozenset()  # from the symbol table, when there is no trie
    signature: Signature = Signature(SignatureState.ABSENT)
    defects: tuple[Defect, ...] = ()
    is_go: bool = False


class MachO(NamedTuple):
    architectures: tuple[str, ...]
    image: Image | None  # the arm64 slice, or failing that another 64-bit one
    damage: str = ""  # why it could not be parsed

    @property
    def arm64(self) -> Image | None:
        return self.image if self.image and self.image.architecture.startswith("arm64") else None

    @property
    def loadable(self) -> bool:
        return self.image is None or self.image.file_type is not FileType.OTHER
