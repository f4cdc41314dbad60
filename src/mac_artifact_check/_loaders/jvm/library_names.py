"""What a native library's path says of its platform, and its name without that."""

import re
from functools import lru_cache

from mac_artifact_check._formats.package import File

_ARM = r"aarch[-_]?64|arm[-_]?64e?|arm(?:v8)?|m1|apple[-_]?silicon|universal2?"
_INTEL = r"x86[-_]?64|x86(?:_32)?|x64|amd64|i[36]86|intel|ppc(?:64)?"
_MAC = r"(?:mac[-_ ]?os[-_ ]?x?|mac|os[-_]?x|darwin)(?:32|64)?"
_OTHER = (
    r"(?:linux|windows|win)(?:32|64)?|musl|gnu|glibc|apple|unknown|pc|32|64|so|dll|dylib|jnilib"
)


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{alternatives})(?![a-z0-9])", re.IGNORECASE)


names_arm = _words(rf"(?:{_MAC})?(?:{_ARM})").search
names_intel = _words(rf"(?:{_MAC})?(?:{_INTEL})").search
names_mac = _words(rf"{_MAC}(?:{_ARM}|{_INTEL})?").search
_PLATFORM_WORD = _words(rf"(?:{_MAC}|linux)?(?:{_ARM}|{_INTEL})|{_MAC}|{_OTHER}")


@lru_cache(maxsize=4096)
def library_key(path: str) -> str:
    """The same for every platform's build of one library."""
    leaf = path.rpartition("/")[2].lower().removeprefix("lib")
    return re.sub(
        r"(?<![a-z])\d+|[\W_]+|(?:aarch64|arm64|arm|32|64)\b", "", _PLATFORM_WORD.sub("", leaf)
    )


def is_for_macos(file: File) -> bool:
    """A Mach-O file, but not one for iOS or its like."""
    platforms = file.image.platforms if file.image else ()
    return file.macho is not None and (not platforms or "macOS" in platforms)


def has_arm64(file: File) -> bool:
    return file.arm64 is not None and is_for_macos(file)
