"""What a native library's path says of its platform, and its name without that."""

import re
from collections.abc import Iterable
from functools import lru_cache

from mac_artifact_check._formats.package import File

_ARM = r"aarch[-_]?64|arm[-_]?64e?|arm(?:v8)?|m1|apple[-_]?silicon|universal2?"
_INTEL = r"x86[-_]?64|x86(?:_32)?|x64|amd64|i[36]86|(?<!com/)intel|ppc(?:64)?"
_MAC = r"(?:mac[-_ ]?os[-_ ]?x?|mac|os[-_]?x|darwin)(?:32|64)?"
_OTHER = (
    r"(?:linux|windows|win)(?:32|64)?|musl|gnu|glibc|apple|unknown|pc|32|64|so|dll|dylib|jnilib"
)


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{alternatives})(?![a-z0-9])", re.IGNORECASE)


names_arm = _words(rf"(?:{_MAC})?(?:{_ARM})").search
_INTEL_WORD = _words(rf"({_MAC})?(?:{_INTEL})")
names_intel = _INTEL_WORD.search
names_mac = _words(rf"{_MAC}(?:{_ARM}|{_INTEL})?").search
_PLATFORM_WORD = _words(rf"(?:{_MAC}|linux)?(?:{_ARM}|{_INTEL})|{_MAC}|{_OTHER}")


@lru_cache(maxsize=4096)
def library_key(path: str) -> str:
    """The same for every platform's build of one library."""
    leaf = path.rpartition("/")[2].lower().removeprefix("lib")
    return re.sub(
        r"(?<![a-z])\d+|[\W_]+|(?:aarch64|arm64|arm|32|64)\b", "", _PLATFORM_WORD.sub("", leaf)
    )


def arm64_twin(path: str, others: Iterable[str]) -> str:
    """An Intel build's path, with arm64 spelled as `others` spell it; none if it names no CPU."""
    spellings = filter(None, map(_words(r"aarch[-_]?64|arm64").search, others))
    word = next((found[0] for found in spellings), "aarch64")
    return _INTEL_WORD.sub(rf"\g<1>{word}", path) if names_intel(path) else ""


def is_for_macos(file: File) -> bool:
    """A Mach-O file, but not one for iOS or its like."""
    platforms = file.image.platforms if file.image else ()
    return file.macho is not None and (not platforms or "macOS" in platforms)


def has_mac_name(file: File) -> bool:
    return bool(names_mac(file.path)) or file.path.endswith((".dylib", ".jnilib"))


def has_arm64(file: File) -> bool:
    return file.arm64 is not None and is_for_macos(file)
