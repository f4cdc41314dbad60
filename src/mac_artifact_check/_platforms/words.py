"""The words that people use for systems and processors, and how they are found in a name."""

import re
from enum import Enum
from functools import cache
from typing import NamedTuple


class System(Enum):
    MACOS = (
        r"darwin|mac[-_ ]?os(?:[-_ ]?x(?!86|64))?|mac|os[-_]?x|apple(?!-i?(?:tv|watch|vision)?os)"
    )
    LINUX = r"(?:many|musl)?linux(?:musl|static)?|alpine|ubuntu|debian|centos|fedora|rhel"
    WINDOWS = r"windows|win|mingw|msvc|cygwin"
    OTHER = (
        r"(?:apple-)?(?:ios|tvos|watchos|visionos)|iphoneos|iphonesimulator|xros|maccatalyst"
        r"|android(?:eabi)?|openharmony|(?:free|open|net)bsd|dragonfly|sunos|solaris|illumos|aix"
        r"|plan9|haiku|wasip?|wasm|emscripten|pyodide"
    )


class Cpu(Enum):
    ARM64 = r"arm[-_]?64(?:e|v8)?|aarch[-_]?64|armv8|(?:apple[-_ ]?)?silicon|arm|m[1-5]"
    UNIVERSAL = r"universal2?|fat3?|all"
    X86_64 = r"x86[-_]?64h?|x64|amd64(?:v\d)?|(?<!com[/.])intel(?:64)?"
    OTHER = (
        r"x86(?:_32)?|i[3-6]86|386|ia32|armv[5-7]\w{0,2}|arm(?:32|hf|el)|armeabi|s390x?|riscv64"
        r"|(?:ppc|powerpc)(?:64)?(?:le|el)?|loong(?:arch)?64|mips(?:64)?(?:le|el)?|sparcv9"
    )


# They stand among platform words, as in `x86_64-unknown-linux-gnu`, and name nothing alone.
FILLER = r"unknown|pc|gnu(?:eabi(?:hf)?)?|musl|glibc|simulator|(?:32|64)(?:-?bit)?"
# These name a processor only straight after a system, as in `linux_386` and `darwin_all`.
_NEEDS_SYSTEM = re.compile(r"386|all|m[2-5]")
# Programs are named after these, as `wasm-opt` and `ios-deploy` are.
_ALSO_IN_NAMES = re.compile(
    r"was[mi]|emscripten|pyodide|ios|android|haiku|dragonfly|alpine|apple"
    r"|intel|arm|silicon|m1|fat|universal"
)
_SYSTEM = "|".join(system.value for system in System)
_CPU = "|".join(cpu.value for cpu in Cpu)
# The empty group marks a start inside camel case, which only a pair of words may have.
_WORDS = re.compile(
    r"(?:(?<![a-z0-9])|(?-i:(?<=[a-z])(?=[A-Z]))(?P<camel>))"
    rf"(?:(?P<system>{_SYSTEM})(?P<then_cpu>{_CPU})"
    rf"|(?P<cpu>{_CPU})(?P<then_system>(?:{_SYSTEM})\d*)?"
    rf"|(?P<lone_system>(?:{_SYSTEM})\d*)|(?P<filler>{FILLER}))(?![a-z0-9])",
    re.IGNORECASE,
)
_PARTS = ("system", "then_cpu", "cpu", "then_system", "lone_system", "filler")
_GAP = re.compile(r"[-_./+ ()\d]*")  # it may hold the system's version: `macosx_11_0_arm64`
_ANOTHER_WORD = re.compile(r"[-_ ][a-z]{2}", re.IGNORECASE)
_MILESTONE = re.compile(r"\d[-.]M\d")


class Word(NamedTuple):
    text: str  # in lower case
    start: int
    end: int
    meaning: System | Cpu | None  # None for a filler

    @property
    def is_ambiguous(self) -> bool:
        return bool(_ALSO_IN_NAMES.fullmatch(self.text))


def phrases(name: str) -> list[list[Word]]:
    """Each run of neighbouring platform words in the name, such as `aarch64-apple-darwin`."""
    runs: list[list[Word]] = []
    for word in _words(name):
        continues = bool(runs and _GAP.fullmatch(name, runs[-1][-1].end, word.start))
        if _NEEDS_SYSTEM.fullmatch(word.text) and not (continues and _follows(runs[-1][-1], word)):
            continue
        if continues:
            runs[-1].append(word)
        else:
            runs.append([word])
    return [run for run in runs if _names_platform(run, name)]


def _words(name: str) -> list[Word]:
    words = []
    for match in _WORDS.finditer(name):
        spans = [match.span(part) for part in _PARTS if match[part]]
        if match["camel"] is not None and len(spans) == 1 and "silicon" not in match[0].lower():
            continue
        for start, end in spans:
            if not _MILESTONE.fullmatch(name, max(start - 2, 0), end):  # Maven's `1.0-M1`
                text = name[start:end].lower()
                words.append(Word(text, start, end, _meaning(text)))
    return words


@cache
def _meaning(text: str) -> System | Cpu | None:
    cpus = (cpu for cpu in Cpu if re.fullmatch(cpu.value, text))
    systems = (system for system in System if re.fullmatch(rf"(?:{system.value})\d*", text))
    return next(cpus, None) or next(systems, None)


def _follows(before: Word, word: Word) -> bool:
    if word.start - before.end > 1:
        return False
    return before.meaning is System.MACOS or (word.text == "386" and type(before.meaning) is System)


def _names_platform(run: list[Word], name: str) -> bool:
    first = run[0]
    if len(run) == 1 and first.is_ambiguous:
        return not _ANOTHER_WORD.match(name, first.end)
    return any(word.meaning for word in run)
