from collections.abc import Iterator
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    for load in inspection.prediction.loads:
        image = load.entry.file.arm64
        if load.entry.role is Role.EXECUTABLE and image and image.signature.restricts:
            from mac_artifact_check._rules.apps.launch import launch_faults

            yield from launch_faults(RULE.id, inspection, load)


RULE = Rule(
    "hardened-runtime",
    summary="A program's own signature stops it from starting.",
    cause="Notarization needs the hardened runtime, under which a program may load only libraries "
    "of its own team, and may compile code (as JavaScript and Java do) only with an entitlement. "
    "An ad hoc signature has no team, so it matches nothing. Some other entitlements need a "
    "provisioning profile. Neither codesign nor Apple's notary looks for these faults.",
    severity="An error, in any kind of package, for a linked library of another team, for Electron "
    "or Java without `allow-jit`, and for a restricted entitlement that no profile grants. A "
    "warning for a plug-in of another team, for another JavaScript engine, and for a profile that "
    "has expired or is for another certificate.",
    remedy="Sign the program and its libraries with one certificate, and add the entitlement that "
    "the finding names. If you sign ad hoc, leave the hardened runtime off.",
    check=_check,
)
