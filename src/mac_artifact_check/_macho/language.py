"""Tells which toolchain built a binary, so that advice can name its settings."""

from collections.abc import Iterable
from enum import Enum, auto

from mac_artifact_check._macho.facts import Image


class Language(Enum):
    GO = auto()
    RUST = auto()
    OTHER = auto()


def has_go_sections(names: Iterable[str]) -> bool:
    return any(name in ("__go_buildinfo", "__gopclntab") for name in names)


def language_of(image: Image | None) -> Language:
    if image and image.is_go:
        return Language.GO
    # Rust compiles its own exception handler into each binary, where C++ uses the system's.
    if image and any(each.name == "__Unwind_GetLanguageSpecificData" for each in image.imports):
        return Language.RUST
    return Language.OTHER
