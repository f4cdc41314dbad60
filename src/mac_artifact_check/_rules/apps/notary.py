"""Turns what Apple's notary would refuse into faults."""

from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._doubts.apps import SigningDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.apps.notary import Objection
from mac_artifact_check._loaders.apps.toolchain import Toolchain
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.apps import advice
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._text import listing

_SIGN = "Sign each with `codesign --force --timestamp --sign 'Developer ID Application' FILE`."
_IN_ARCHIVES = (
    "Apple also looks inside zips, jars and wheels, and at Intel code. Before you sign the app, "
    "unpack each such file, sign it and put it back, or leave it out."
)
# Why it is refused, the words of the notary's log, and the remedy.
_WORDS = {
    Objection.UNSIGNED: ("there is no signature", "The binary is not signed.", _SIGN),
    Objection.INVALID: (
        "the signature is invalid",
        "The signature of the binary is invalid.",
        f"{_SIGN} Change nothing afterwards.",
    ),
    Objection.NOT_DEVELOPER_ID: (
        "the signature is not from a Developer ID",
        "The binary is not signed with a valid Developer ID certificate.",
        _SIGN,
    ),
    Objection.NO_TIMESTAMP: (
        "the signature has no timestamp",
        "The signature does not include a secure timestamp.",
        "Sign with `--timestamp`.",
    ),
    Objection.NOT_HARDENED: (
        "the hardened runtime is off",
        "The executable does not have the hardened runtime enabled.",
        "Turn the hardened runtime on for every program.",
    ),
    Objection.DEBUGGABLE: (
        "an entitlement lets a debugger attach",
        "The executable requests the com.apple.security.get-task-allow entitlement.",
        "Remove that entitlement (Xcode: set CODE_SIGN_INJECT_BASE_ENTITLEMENTS to NO).",
    ),
    Objection.OLD_SDK: (
        "the SDK is older than macOS 10.9",
        "The binary uses an SDK older than the 10.9 SDK.",
        "Build each again with a newer SDK, or leave it out.",
    ),
}


class _Refused(NamedTuple):
    objection: Objection
    toolchain: Toolchain


def notary_faults(rule: str, inspection: Inspection) -> Iterator[Fault[_Refused]]:
    doubts = () if inspection.settings.signing == "notarized" else (SigningDoubt.MAY_NOT_BE_SENT,)
    code = inspection.signed_code
    for objection in Objection:
        for name in code.notary.refused.get(objection, ()):
            cause, refused = ("notary", objection.name), _Refused(objection, code.toolchain(name))
            yield Fault(rule, cause, refused, _explain, inspection.artifact, (name,), doubts)


def _explain(group: Sequence[Fault[_Refused]]) -> Explanation:
    objection, toolchain = group[0].data
    why, log, remedy = _WORDS[objection]
    names = [name for fault in group for name in fault.paths]
    if objection is Objection.NOT_HARDENED:
        remedy += f" {advice.HARDENING[toolchain]}"
    if any("!/" in name for name in names):
        remedy += f" {_IN_ARCHIVES}"
    return Explanation(
        f"Apple would refuse to notarize {listing(map(basename, names))}, because {why}",
        remedy,
        (Detail("Apple's log says", log),),
    )
