"""Reads the system and processor out of a file name, classifier, tag or path.

This is the only list of platform words. A name is weak evidence, so callers use it last.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from mac_artifact_check._platforms.words import FILLER, Cpu, System, Word, phrases

__all__ = [
    "Cpu",
    "NamedPlatform",
    "System",
    "names_arm64",
    "names_intel",
    "names_mac",
    "names_other_platform",
    "names_universal",
    "platform_in",
    "platform_in_title",
    "with_cpu",
    "without_platform",
]

_LABEL_ORDER: tuple[object, ...] = (Cpu.UNIVERSAL, Cpu.ARM64, Cpu.X86_64, Cpu.OTHER)
_IMPLIES_MAC = re.compile(r"apple.?silicon|m1")
# What is left of a platform at the end of a word, as in `libfooarm64` and `foo64`.
_REMAINS = re.compile(
    rf"(?<![a-z0-9])(?:{FILLER})(?![a-z0-9])"
    r"|(?:x86[-_]?64|x64|amd64|aarch64|arm64|(?<=[a-z])(?:32|64))(?![a-z0-9])",
    re.IGNORECASE,
)


class NamedPlatform(NamedTuple):
    """The platform that a name speaks of. Both sets are empty if it speaks of none."""

    systems: frozenset[System]
    cpus: frozenset[Cpu]
    label: str  # its main words as the name spells them, such as "Darwin-arm64"
    start: int  # where its first word starts in the name, or else the name's length
    end: int  # where its last word ends

    @property
    def mac(self) -> bool:
        return System.MACOS in self.systems

    @property
    def arm64(self) -> bool:
        return Cpu.ARM64 in self.cpus

    @property
    def universal(self) -> bool:
        return Cpu.UNIVERSAL in self.cpus or self.cpus >= {Cpu.ARM64, Cpu.X86_64}

    @property
    def foreign(self) -> bool:
        """Whether it is another system, or a processor that rules Apple Silicon out."""
        other_cpu = self.cpus and not (self.arm64 or self.universal)
        return bool(other_cpu or (self.systems and not self.mac))

    @property
    def fits_apple_silicon(self) -> bool:
        """Whether it is macOS, with Apple Silicon's processor or with none."""
        return self.mac and not self.foreign

    @property
    def names_apple_silicon(self) -> bool:
        """Whether it is macOS and says arm64 or universal."""
        return self.mac and (self.arm64 or self.universal)


@lru_cache(maxsize=4096)
def platform_in(name: str, project: str = "") -> NamedPlatform:
    """What all the platform words of a path, classifier or tag say together.

    Words that are part of `project`, the package's own name, do not count.
    """
    if parts := re.findall(r"[^\W_]+", project):
        own = rf"(?<![a-z0-9]){'[-_. ]'.join(parts)}(?![a-z0-9])"
        name = re.sub(own, lambda found: "#" * len(found[0]), name, flags=re.IGNORECASE)
    return _summary(name, (word for phrase in phrases(name) for word in phrase))


def platform_in_title(title: str, start: int = 0) -> NamedPlatform:
    """The one platform that a release file's or package's name is for, looking from `start`.

    Other platform words belong to the project's name, as in `my-mac-tool-linux-arm64`.
    """
    found = phrases("#" * start + title[start:])
    with_system = [phrase for phrase in found if _summary(title, phrase).systems]
    complete = [phrase for phrase in with_system if _summary(title, phrase).cpus]
    if complete:
        return _summary(title, complete[-1])
    chosen = (phrase for phrase in found if phrase not in with_system[:-1])
    return _summary(title, (word for phrase in chosen for word in phrase))


def names_mac(name: str) -> bool:
    return platform_in(name).mac


def names_arm64(name: str) -> bool:
    return platform_in(name).arm64


def names_universal(name: str) -> bool:
    return platform_in(name).universal


def names_intel(name: str) -> bool:
    """Whether the name gives a processor of older Macs or of other machines, and not arm64."""
    named = platform_in(name)
    return bool(named.cpus) and not (named.arm64 or named.universal)


def names_other_platform(path: str, project: str = "") -> bool:
    """Whether the path says that the file is for another system, or for Intel alone."""
    return platform_in(path, project).foreign


def without_platform(name: str) -> str:
    """The name without its platform words, so that every platform's build has the same one.

    The separators around them stay, and `foo-linux-x64` has one more of them than `foo-mac`.
    """
    for word in reversed([word for phrase in phrases(name) for word in phrase]):
        name = name[: word.start] + name[word.end :]
    return _REMAINS.sub("", name)


def with_cpu(name: str, cpu: str) -> str:
    """The name with `cpu` in the place of each processor that it gives."""
    for word in reversed([word for phrase in phrases(name) for word in phrase]):
        if isinstance(word.meaning, Cpu):
            name = name[: word.start] + cpu + name[word.end :]
    return name


def _summary(name: str, found: Iterable[Word]) -> NamedPlatform:
    words = list(found)
    systems = [word for word in words if isinstance(word.meaning, System)]
    cpus = [word for word in words if isinstance(word.meaning, Cpu)]
    # `darwin-x86_64-arm-none-eabi` runs on Intel, whatever it compiles for.
    cpus = [word for word in cpus if not word.is_ambiguous or word.meaning is Cpu.UNIVERSAL] or cpus
    named_systems = {word.meaning for word in systems if isinstance(word.meaning, System)}
    if not systems and any(_IMPLIES_MAC.fullmatch(word.text) for word in cpus):
        named_systems = {System.MACOS}
    main_system = min(systems, key=lambda word: word.meaning is not System.MACOS, default=None)
    main_cpu = min(cpus, key=lambda word: _LABEL_ORDER.index(word.meaning), default=None)
    main = sorted(filter(None, (main_system, main_cpu)), key=lambda word: word.start)
    return NamedPlatform(
        frozenset(named_systems),
        frozenset(word.meaning for word in cpus if isinstance(word.meaning, Cpu)),
        "-".join(name[word.start : word.end] for word in main),
        words[0].start if words else len(name),
        words[-1].end if words else len(name),
    )
