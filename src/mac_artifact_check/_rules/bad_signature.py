from collections.abc import Iterator

from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._macho.facts import SignatureState
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import files_of, it, script, who

_WORDING = {
    SignatureState.ABSENT: ("no code signature", "missing code signature"),
    SignatureState.STALE: (
        "a code signature that no longer matches",
        "Killed: 9 (Code Signature Invalid), with no error to catch",
    ),
    SignatureState.MALFORMED: ("a damaged code signature", "code signature invalid"),
}


def _check(subject: Subject) -> Iterator[Finding]:
    faults = [
        Fault(file, subject.weigh(subject.file_usage(file)), (signature.state.value,), signature)
        for file in subject.prediction.files
        if file.arm64
        and runs_on_mac(file)
        and (signature := file.arm64.signature).state is not SignatureState.VALID
    ]
    for group in subject.group(RULE.id, faults):
        signature, files = group[0].data, files_of(group)
        problem, seen = _WORDING[signature.state]
        because = [Detail("because", signature.detail)] if signature.detail else []
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'has', 'have')} {problem}, and arm64 code needs a valid one",
            details=(*because, Detail("users see", seen)),
            **script(subject, f"Sign {it(group)} after the last change.", sign=files),
            prevention="To prevent it, make signing the last step, after strip and "
            "install_name_tool; delocate signs what it edits.",
        )


RULE = Rule(
    "bad-signature",
    summary="arm64 code has no signature, or was changed after it was signed.",
    cause="Apple Silicon runs only signed code. The linker signs its output, and a later tool "
    "that edits or strips the file without signing again spoils the page hashes.",
    severity="An error for any arm64 file that can be loaded. Intel slices, object files and "
    "dSYM files need no signature. Certificates and notarization are not checked.",
    remedy="Sign ad hoc with `codesign --force --sign -`, which needs no Apple account. That "
    "replaces a Developer ID signature, so give your identity where you have one.",
    check=_check,
)
