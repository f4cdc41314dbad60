"""missing-artifact, for a file that names Apple Silicon and holds no program."""

from collections.abc import Sequence
from typing import NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._model import Detail
from mac_artifact_check._text import listing

NO_PROGRAM = ("no program",)


class OtherBuild(NamedTuple):
    """The file of the same name for another platform."""

    name: str
    code: Sequence[str]  # its programs and libraries
    packed: Sequence[str]  # the archives beside them


def hollow(
    artifact: str, contents: Sequence[str], other: OtherBuild | None, doubt: Doubt | None
) -> Fault[Explanation]:
    message = "it is named for Apple Silicon, and holds no program or library"
    details = [Detail("it holds", listing(contents))]
    if other:
        message += f", though {other.name} does"
        details.append(Detail("that has", listing(other.code)))
    words = Explanation(
        message,
        "See that the arm64 build succeeded, and that the step which packs it finds its output.",
        details=tuple(details),
        prevention="To prevent it, make the packing step fail when a file is missing "
        "(actions/upload-artifact: `if-no-files-found: error`; curl: `--fail`).",
    )
    doubts = (doubt,) if doubt else ()
    return Fault("missing-artifact", NO_PROGRAM, words, artifact=artifact, doubts=doubts)
