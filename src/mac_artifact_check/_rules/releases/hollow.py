"""missing-artifact, for a file that names Apple Silicon and holds no program."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.asset_name import stem_of
from mac_artifact_check._model import Artifact, Detail, Target
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._rules.releases.products import is_mac_only, words
from mac_artifact_check._text import listing

NO_PROGRAM = ("no program",)


class OtherBuild(NamedTuple):
    """The file of the same name for another platform."""

    name: str
    code: Sequence[str]  # its programs and libraries
    packed: Sequence[str]  # the archives beside them


def is_for_mac(targets: Sequence[Target], *, apple_silicon: bool) -> bool:
    platforms = (each.platform for each in targets if each.apple_silicon == apple_silicon)
    return any(names_mac(each) and is_mac_only(each) for each in platforms)


def twin_key(artifact: Artifact) -> object:
    """What a file shares with the files of the same name for other platforms."""
    ecosystem = ecosystem_of(artifact)
    name = artifact.project if ecosystem.installer_picks_build else words(stem_of(artifact.name))
    return ecosystem.family, artifact.version, name


def hollow_across_jobs(
    own: Sequence[Artifact], others: Sequence[Artifact]
) -> Iterator[Fault[Explanation]]:
    """Judge one job's files that hold no program again, beside the files that other jobs saw.

    Where the other platforms' files hold none either, the fault is harmless.
    """
    for artifact in own:
        if artifact.skipped or artifact.holds not in ("portable", "nothing"):
            continue
        is_of_use, twins = artifact.holds == "portable", _twins(artifact, others)
        intel = [each for each in twins if is_for_mac(each.targets, apple_silicon=False)]
        deciding = intel if intel and is_of_use else twins
        if full := next((each for each in deciding if each.holds == "programs"), None):
            doubt = ReleaseDoubt.JUDGED_APART if is_of_use else None
            yield hollow(artifact.id, (), OtherBuild(full.name, (), ()), doubt)
        elif twins and not _twins(artifact, own):
            yield hollow(artifact.id, (), None, ReleaseDoubt.NO_BUILD_HAS_CODE)


def _twins(artifact: Artifact, among: Sequence[Artifact]) -> list[Artifact]:
    key = twin_key(artifact)
    return [each for each in among if each.skipped and each.holds and twin_key(each) == key]


def hollow(
    artifact: str, contents: Sequence[str], other: OtherBuild | None, doubt: Doubt | None
) -> Fault[Explanation]:
    message = "it is meant for Apple Silicon, but holds no program or library"
    details = [Detail("it holds", listing(contents))]
    if other:
        message += f", though {other.name} does"
        details.append(Detail("other has", listing(other.code)))
    explanation = Explanation(
        message,
        "Check that the arm64 build succeeded, and that the step which packs it finds its output.",
        details=tuple(details),
        prevention="To prevent it, make the packing step fail when a file is missing "
        "(actions/upload-artifact: `if-no-files-found: error`; curl: `--fail`).",
    )
    doubts = (doubt,) if doubt else ()
    return Fault("missing-artifact", NO_PROGRAM, explanation, artifact=artifact, doubts=doubts)
