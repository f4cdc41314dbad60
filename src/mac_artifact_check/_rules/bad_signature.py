from collections.abc import Iterator, Sequence
from typing import Any

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._macho.facts import Signature, SignatureState
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import it, who
from mac_artifact_check._versions import MacOS, MacOSRange

# macOS compares a page with its hash when it is first read. `bun build --compile` long hashed the
# last page wrongly, and its programs ran until macOS 27 (oven-sh/bun issues 32159 and 39758).
_CHECKS_UNREAD_PAGES = (MacOSRange(MacOS(27)),)
_WORDING = {
    SignatureState.ABSENT: ("no code signature", "missing code signature"),
    SignatureState.STALE: (
        "a code signature that does not match its contents",
        "Killed: 9 (Code Signature Invalid), with no error to catch",
    ),
    SignatureState.MALFORMED: ("a damaged code signature", "code signature invalid"),
}


def _check(inspection: Inspection) -> Iterator[Fault[Signature]]:
    for file in filter(runs_on_mac, inspection.prediction.files):
        if file.arm64 and (signature := file.arm64.signature).state is not SignatureState.VALID:
            fields: dict[str, Any] = {"edits": (inspection.sign(file),)}
            if signature.only_tail:
                fields |= {"macos": _CHECKS_UNREAD_PAGES, "doubts": (BinaryDoubt.ONLY_LAST_PAGE,)}
            cause = (signature.state.value,)
            yield inspection.fault(RULE.id, file, _explain, signature, cause, **fields)


def _explain(group: Sequence[Fault[Signature]]) -> Explanation:
    problem, seen = _WORDING[group[0].data.state]
    return Explanation(
        f"{who(group, 'has', 'have')} {problem}, and Apple Silicon runs only validly signed code",
        f"Sign {it(group)}. An ad hoc signature is enough, and needs no Apple account.",
        details=(Detail("signature", group[0].data.detail),),
        users_see=seen,
        prevention="To prevent it, sign as the last step of the build, after any tool that changes "
        "the file, such as strip or install_name_tool.",
    )


RULE = Rule(
    "bad-signature",
    summary="A binary has no code signature, or one that no longer matches its contents.",
    cause="Apple Silicon runs only signed code. The linker signs its output, but a later tool "
    "that edits or strips the file spoils the signature. Users see `Killed: 9`.",
    severity="An error, or a warning when the package may work without the file. A wrong hash of "
    "only the unread last page, as Bun long wrote, is a warning for macOS 27.",
    remedy="Sign it as the last step of the build. `codesign --force --sign -` needs no Apple "
    "account, but replaces any Developer ID signature.",
    check=_check,
)
