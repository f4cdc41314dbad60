"""What a run of some code was seen to do."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class SourceLine(NamedTuple):
    file: str
    number: int


CallChain = tuple[SourceLine, ...]  # from the entry down to the statement


class Act(Enum):
    IMPORTS = auto()  # a module's file
    LOADS = auto()  # a library, through ctypes, cffi or a framework's loader
    STARTS = auto()  # a program
    HANDS_OVER = auto()  # a file or folder, to code that is not evaluated
    CHMODS = auto()
    PROBES = auto()  # a path that is not there
    LISTS = auto()  # a folder
    LACKS_MODULE = auto()  # a module of its own package that has no file
    LACKS_FUNCTION = auto()  # in a system library
    USES_PACKAGE = auto()  # of another distribution
    LOADS_UNKNOWN = auto()  # a library whose path is not known; the subject is its package, if any


class Event(NamedTuple):
    act: Act
    subject: str  # the real path of an installed file, or else the path or name that was asked for
    chain: CallChain
    found: bool = True  # the subject is installed
    failed: bool = False
    guarded: bool = False  # inside a `try` that would swallow a failure


class Crash(NamedTuple):
    """An exception that escapes."""

    exception: str
    chain: CallChain


@dataclass
class RunRecord:
    events: list[Event] = field(default_factory=list)
    crash: Crash | None = None  # it surely ends so
    risks: set[Crash] = field(default_factory=set)  # it ends so on some undecided branch
    complete: bool = True  # no statement was left out for a bound
    guessed: bool = False  # the code was given `Computer.macos`
    exports: tuple[str, ...] = ()  # the imported module's `__all__`
    paths: dict[tuple[str, str], str] = field(default_factory=dict)  # by module and global name

    def of(self, *acts: Act) -> list[Event]:
        return [event for event in self.events if event.act in acts]
