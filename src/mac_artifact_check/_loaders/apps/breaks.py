"""The ways in which a signature can fail to match what it seals."""

from enum import Enum, auto
from typing import NamedTuple


class Damage(Enum):
    UNSEALED = auto()  # the main executable is signed, and nobody signed the bundle
    SEAL_CHANGED = auto()  # CodeResources is gone or differs
    INFO_CHANGED = auto()
    CODE_CHANGED = auto()  # a signature does not match its own file, or does not verify
    ADDED = auto()
    CHANGED = auto()
    MISSING = auto()
    NESTED_REPLACED = auto()  # nested code fails the requirement that the seal records
    NESTED_UNSIGNED = auto()
    ATTRIBUTES_LOST = auto()  # a file's signature lay in extended attributes
    LINKS_DROPPED = auto()
    LINK_REPLACED = auto()  # a sealed link became a copy of what it led to
    # Gatekeeper refuses the rest too, but does not call the signature invalid.
    PARTLY_SIGNED = auto()
    PARTLY_LINKER_SIGNED = auto()  # as lipo leaves a program, in a bundle that nobody signed
    LINKS_COPIED = auto()  # in a framework
    STRAY_IN_BUNDLE = auto()
    STRAY_IN_FRAMEWORK = auto()
    BAD_LINK = auto()
    LINKED_PART = auto()
    TRAILING_BYTES = auto()
    OBSOLETE = auto()
    # Archive Utility folds `._` members into their files; unzip leaves them as added files.
    INLINE_ATTRIBUTES = auto()


class Break(NamedTuple):
    damage: Damage
    path: str
