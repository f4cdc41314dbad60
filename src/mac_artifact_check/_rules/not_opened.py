from collections.abc import Sequence

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.rule import Rule


def unopened(artifact: str, reasons: Sequence[str], *, is_for_mac: bool) -> Fault[Explanation]:
    words = Explanation(
        "it could not be opened, so nothing in it was checked",
        "Check the files that go into it, or publish it in a format that can be opened.",
        details=tuple(Detail("because", reason) for reason in reasons),
    )
    doubt = ReleaseDoubt.CONTENTS_UNKNOWN if is_for_mac else ReleaseDoubt.PLATFORM_UNKNOWN
    return Fault(RULE.id, (), words, artifact=artifact, doubts=(doubt,))


RULE = Rule(
    "not-opened",
    summary="A file for Apple Silicon could not be opened, so it was not checked.",
    cause="Its format, such as 7z, is not supported. Or it is encrypted, or holds only other "
    "archives.",
    severity="A warning, or a note if its name does not say that it is for a Mac. A damaged file "
    "gives exit code 2 instead.",
    remedy="Check the files that go into it as well, or publish a zip, tar, dmg or pkg.",
)
