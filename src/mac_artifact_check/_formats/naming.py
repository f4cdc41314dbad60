"""Reads the platform out of a file name, classifier or path."""

import re

from mac_artifact_check._model import Target


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z])", re.IGNORECASE)


_MAC = _words(r"darwin|mac[-_]?os[-_]?x?|mac|osx|apple(?![-_](?:ios|tvos|watchos|visionos))")
_OTHER_SYSTEM = _words(
    r"(?:many|musl)?linux(?:musl)?|win(?:dows)?|mingw|msvc|cygwin|android(?:eabi)?|openharmony"
    r"|(?:free|open|net)bsd|centos|fedora|rhel|plan9|haiku"
    r"|dragonfly|sunos|solaris|illumos|aix|wasi|wasm|emscripten|pyodide|alpine|ubuntu|debian"
    r"|ios|iphoneos|iphonesimulator|tvos|watchos|visionos|xros|maccatalyst"
)
_ARM64 = _words(
    r"arm[-_]?64(?:e|v8)?|aarch[-_]?64|armv8|apple[-_]?silicon|silicon|m1|arm(?![-_]?\d)"
)
_UNIVERSAL = _words(r"universal2?|fat")
_OTHER_CPU = _words(
    r"x86[-_]?64|x86|x64|amd64|intel|i[3-6]86|386|ia32|ppc(?:64)?(?:le)?|powerpc|s390x|riscv64"
)


def names_mac(name: str) -> bool:
    return bool(_MAC.search(name))


def names_arm64(name: str) -> bool:
    return bool(_ARM64.search(name))


def names_universal(name: str) -> bool:
    return bool(_UNIVERSAL.search(name) or (names_arm64(name) and _OTHER_CPU.search(name)))


def names_other_platform(path: str) -> bool:
    """Whether the path says that the file is for another system, or for Intel alone."""
    if _OTHER_SYSTEM.search(path) and not names_mac(path):
        return True
    return bool(_OTHER_CPU.search(path)) and not (names_arm64(path) or names_universal(path))


def platform_of(name: str) -> Target | None:
    """The platform that a name claims, spelled as it is there. None if it names no system."""
    system = _MAC.search(name) or _OTHER_SYSTEM.search(name)
    if not system:
        return None
    cpu = _UNIVERSAL.search(name) or _ARM64.search(name) or _OTHER_CPU.search(name)
    words = sorted(filter(None, (system, cpu)), key=lambda word: word.start())
    platform = "-".join(word.group().rstrip("-_") for word in words)
    return Target("", platform, names_mac(name) and not names_other_platform(name))


def first_word(name: str) -> int:
    """Where the first word for a system or a processor starts, or else the name's length."""
    found = (each.search(name) for each in (_MAC, _OTHER_SYSTEM, _ARM64, _UNIVERSAL, _OTHER_CPU))
    return min((word.start() for word in found if word), default=len(name))
