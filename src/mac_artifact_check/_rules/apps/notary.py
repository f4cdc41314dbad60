"""Turns what Apple's notary would refuse into faults."""

from collections.abc import Iterator, Sequence

from mac_artifact_check._doubts.apps import SigningDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.apps.notary import Objection
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._text import listing

_SIGN = "Sign each with `codesign --force --timestamp --sign 'Developer ID Application'`."
_IN_ARCHIVES = (
    "The notary opens zips, jars and wheels, and judges Intel code too. Sign such a file and put "
    "it back, or leave it out, before you sign the app."
)
# Why it is refused, the words of the notary's log, and the remedy.
_WORDS = {
    Objection.UNSIGNED: ("having no signature", "The binary is not signed.", _SIGN),
    Objection.INVALID: (
        "an invalid signature",
        "The signature of the binary is invalid.",
        f"{_SIGN} Change nothing afterwards.",
    ),
    Objection.NOT_DEVELOPER_ID: (
        "not being signed with a Developer ID",
        "The binary is not signed with a valid Developer ID certificate.",
        _SIGN,
    ),
    Objection.NO_TIMESTAMP: (
        "having no timestamp",
        "The signature does not include a secure timestamp.",
        "Sign with `--timestamp`.",
    ),
    Objection.NOT_HARDENED: (
        "not using the hardened runtime",
        "The executable does not have the hardened runtime enabled.",
        "Sign every program with `--options runtime`.",
    ),
    Objection.DEBUGGABLE: (
        "allowing a debugger to attach",
        "The executable requests the com.apple.security.get-task-allow entitlement.",
        "Remove that entitlement (Xcode: set CODE_SIGN_INJECT_BASE_ENTITLEMENTS to NO).",
    ),
    Objection.OLD_SDK: (
        "being built with an SDK from before macOS 10.9",
        "The binary uses an SDK older than the 10.9 SDK.",
        "Build each again with a newer SDK, or leave it out.",
    ),
}


def notary_faults(rule: str, inspection: Inspection) -> Iterator[Fault[Objection]]:
    doubts = () if inspection.settings.signing == "notarized" else (SigningDoubt.MAY_NOT_BE_SENT,)
    refused = inspection.signed_code.notary.refused
    for objection in Objection:
        for name in refused.get(objection, ()):
            cause = ("notary", objection.name)
            yield Fault(rule, cause, objection, _explain, inspection.artifact, (name,), doubts)


def _explain(group: Sequence[Fault[Objection]]) -> Explanation:
    why, log, remedy = _WORDS[group[0].data]
    names = [name for fault in group for name in fault.paths]
    return Explanation(
        f"Apple's notary would refuse {listing(names)} for {why}",
        f"{remedy} {_IN_ARCHIVES}" if any("!/" in name for name in names) else remedy,
        (Detail("its log says", log),),
    )
