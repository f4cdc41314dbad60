"""What was seen when a package's code ran."""

import signal
from enum import Enum, auto
from typing import NamedTuple

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._model import Signing


class Kind(Enum):
    NO_LIBRARY = auto()
    NO_SYMBOL = auto()
    WRONG_ARCH = auto()
    WRONG_PLATFORM = auto()
    BAD_SIGNATURE = auto()
    MALFORMED = auto()
    NOT_EXECUTABLE = auto()
    NO_MODULE = auto()  # a Python module, Java class or npm package
    NO_NATIVE = auto()  # the JVM was given no library to load
    CRASH = auto()
    KILLED = auto()
    HANG = auto()
    OTHER = auto()  # any other exception or exit status


UNCATCHABLE = (Kind.CRASH, Kind.KILLED, Kind.HANG)  # no guard round an import helps with these


class Cause(NamedTuple):
    kind: Kind
    subject: str = ""  # the library, symbol, module or signal that the kind is about


class Failure(NamedTuple):
    cause: Cause
    message: str = ""  # the loader's or the exception's own words
    output: str = ""  # the end of what the process printed
    status: int | None = None  # how a process that gave no message ended; negative for a signal


def signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


class Step(NamedTuple):
    """One process that runs the package's code."""

    action: str  # "import", "require", "dlopen", "call" or "test"
    target: str  # the module, library, method or shell command
    path: str = ""  # the File.name that it opens, where that is known
    optional: bool = False  # the package may work without it
    main: bool = False  # every user takes this step


class Observation(NamedTuple):
    step: Step
    failure: Failure | None = None
    culprit: Step | None = None  # the native module that was loading, inside the step
    doubt: RunDoubt | None = None  # why the failure may not be the package's fault
    loaded: tuple[str, ...] = ()  # images from the blank environment
    borrowed: tuple[str, ...] = ()  # images from elsewhere on this machine
    hosts_own: tuple[str, ...] = ()  # from elsewhere too, but the interpreter needs them itself


class Tool(Enum):
    CODESIGN = "codesign"
    SPCTL = "spctl"


class Opinion(NamedTuple):
    """What one of Apple's tools says of an app, a disk image or an installer."""

    tool: Tool
    subject: Signing
    accepts: bool
    output: str


class Trial(NamedTuple):
    observations: tuple[Observation, ...] = ()
    program: str = ""  # such as "Python 3.12.4"
    gaps: tuple[str, ...] = ()
    opinions: tuple[Opinion, ...] = ()


class CannotRunError(Exception):
    """The package's code was never started. The message says why."""


class OutageError(CannotRunError):
    """Something that the run needs could not be fetched or opened."""
