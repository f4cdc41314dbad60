"""What the evaluation of a wheel's code concludes. Rules import this, and not the evaluator."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._formats.package import File


class Reach(IntEnum):
    """What a file's failure to load does on Apple Silicon, from the least to the worst."""

    UNSEEN = 0  # no code that was evaluated opens it, on any platform
    ELSEWHERE = 1  # only an Intel Mac or Linux opens it
    CAUGHT = 2  # the code carries on without it
    POSSIBLE = 3  # it is opened on an undecided branch or by private code, and a failure escapes
    HANDED = 4  # public code gives its path or its folder to unknown code, with no `try` around
    CALL = 5  # a public function or constructor surely fails
    MODULE = 6  # the import of a module surely fails
    START = 7  # the import of a top-level package surely fails


class Missed(Enum):
    PATH = auto()  # a library or program is not where the code looks
    MODULE = auto()  # a module of the wheel's own has no file
    PLATFORM = auto()  # the code raises on Apple Silicon, and works on another platform
    SYSTEM_LIBRARY = auto()  # it loads a system library that aborts the process
    SYSTEM_FUNCTION = auto()  # it looks up a function that arm64 lacks


class CodeMiss(NamedTuple):
    what: Missed
    wanted: str  # the path, module or function, as reports print it
    source: str  # the name of the file in which it goes wrong
    line: int  # 0 if no single line does
    module: str  # what users import to meet it
    function: str = ""  # and what they then call, if the import alone does not
    exception: str = ""  # empty if the code carries on
    doubts: tuple[Doubt, ...] = ()
    shipped: File | None = None  # an arm64 file that would do, were it in the right place
    works_on: str = ""  # another platform on which the same code succeeds
    witness: File | None = None  # the file that it opens there
