from collections.abc import Iterator, Sequence

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._macho.facts import Signature, SignatureState
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import it, who

_WORDING = {
    SignatureState.ABSENT: ("no code signature", "missing code signature"),
    SignatureState.STALE: (
        "a code signature that no longer matches",
        "Killed: 9 (Code Signature Invalid), with no error to catch",
    ),
    SignatureState.MALFORMED: ("a damaged code signature", "code signature invalid"),
}


def _check(inspection: Inspection) -> Iterator[Fault[Signature]]:
    for file in filter(runs_on_mac, inspection.prediction.files):
        if file.arm64 and (signature := file.arm64.signature).state is not SignatureState.VALID:
            cause, edits = (signature.state.value,), (inspection.sign(file),)
            yield inspection.fault(RULE.id, file, _explain, signature, cause, edits=edits)


def _explain(group: Sequence[Fault[Signature]]) -> Explanation:
    problem, seen = _WORDING[group[0].data.state]
    return Explanation(
        f"{who(group, 'has', 'have')} {problem}, and arm64 code needs a valid one",
        f"Sign {it(group)} after the last change.",
        details=(Detail("because", group[0].data.detail),),
        users_see=seen,
        prevention="To prevent it, make signing the last step, after strip and "
        "install_name_tool; delocate signs what it edits.",
    )


RULE = Rule(
    "bad-signature",
    summary="arm64 code has no signature, or was changed after it was signed.",
    cause="Apple Silicon runs only signed code. The linker signs its output, and a later tool "
    "that edits or strips the file without signing again spoils the page hashes.",
    severity="An error for an arm64 file that a Mac may load. A warning for a part that the "
    "package may work without, and a note for test data. Intel slices, object files and dSYM "
    "files need no signature.",
    remedy="Sign ad hoc with `codesign --force --sign -`, which needs no Apple account. That "
    "replaces a Developer ID signature, so give your identity where you have one.",
    check=_check,
)
