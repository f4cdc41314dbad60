from collections.abc import Iterable
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule


def _check(inspection: Inspection) -> Iterable[Fault[Any]]:
    if not inspection.plan.is_downloaded:
        return ()
    from mac_artifact_check._rules.apps.bundles import bundle_faults

    return bundle_faults(RULE.id, inspection)


RULE = Rule(
    "bad-bundle",
    summary="An app's main executable cannot be started, or an app or installer asks for Rosetta.",
    cause="macOS starts the file that `CFBundleExecutable` names. It cannot tell which processors "
    "a script or an installer supports, so it assumes Intel unless it is told otherwise.",
    severity="An error when the main executable is missing, or is a script without its exec bit. A "
    "warning when users are asked to install Rosetta, or only the name's letter case differs.",
    remedy="Correct `CFBundleExecutable`. For a script, start `LSArchitecturePriority` with arm64. "
    "For an installer, list arm64 in `hostArchitectures`.",
    check=_check,
)
