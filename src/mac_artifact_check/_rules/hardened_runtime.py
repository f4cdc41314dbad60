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
    cause="With the hardened runtime, which notarization requires, a program may load only "
    "libraries signed by its own team, and needs an entitlement to run JavaScript or Java. Some "
    "other entitlements need a provisioning profile.",
    severity="An error. A warning for a plug-in, or where the program may start all the same.",
    remedy="Sign the program and its libraries with one certificate, and add the entitlement that "
    "the finding names. If you sign ad hoc, leave the hardened runtime off.",
    check=_check,
)
