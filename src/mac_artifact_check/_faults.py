"""What a rule reports. A fault has no severity: `_policy` grades it, and builds the finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._model import Detail, Evidence
from mac_artifact_check._remedy.edits import Edit
from mac_artifact_check._versions import EVERY_MACOS, MacOS, MacOSRange

_Data = TypeVar("_Data")


class Explanation(NamedTuple):
    """The words of a finding. They must be true whatever its severity turns out to be."""

    message: str
    advice: str = ""
    details: tuple[Detail, ...] = ()  # one with no text is left out
    users_see: str = ""  # an error message, word for word
    users_get: str = ""  # what happens to them, where there is no message to quote
    prevention: str = ""


class Route(NamedTuple):
    """One way in which a faulty file comes to be loaded."""

    opened: str  # the file that is opened first, as the report prints it
    doubts: tuple[Doubt, ...] = ()


def _as_written(group: "Sequence[Fault[Explanation]]") -> Explanation:
    return group[0].data


@dataclass(frozen=True, eq=False)
class Fault(Generic[_Data]):
    """One file's share of a finding, or a fault of a whole artifact or release.

    Faults with the same cause, grade and `explain` are reported as one finding. `explain` words
    such a group from each fault's `data`. Without it, `data` is the Explanation itself.
    """

    rule: str
    cause: tuple[str, ...]  # what stays the same from one release to the next
    data: _Data
    explain: "Callable[[Sequence[Fault[Any]]], Explanation]" = _as_written
    artifact: str = ""  # an Artifact.id, or empty for the release as a whole
    paths: tuple[str, ...] = ()  # as the report prints them
    doubts: tuple[Doubt, ...] = ()  # the most telling first
    routes: tuple[Route, ...] = ()  # the fault is as bad as the least doubtful of these
    macos: tuple[MacOSRange, ...] = EVERY_MACOS  # where it fails
    claimed_macos: MacOS | None = None  # the artifact's own minimum
    gate: MacOSRange | None = None  # the versions that count, if not the usual ones
    edits: tuple[Edit, ...] = ()  # together they mend it
    where_to_run: str = ""  # a sentence for the advice, if the edits are printed as commands
    symbols: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()  # the links or resources that are not found
    builds: tuple[str, ...] = ()  # those that a release lacks, for rules that both report one
    # Set if a package that was not given may supply what it lacks, to the names that are known.
    awaits: tuple[str, ...] | None = None
    chain: tuple[str, ...] = ()
    component: str = ""
    pooled: bool = False  # unless they are errors, such faults share a finding across causes
    evidence: Evidence = "predicted"
