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
    cause="macOS starts the file that `CFBundleExecutable` in Info.plist names. It assumes that a "
    "script or an installer is for Intel unless it is told otherwise. A zip of an app's "
    "`Contents`, without the `.app` folder around it, is no app.",
    severity="An error if the app cannot start. A warning if users are asked to install Rosetta.",
    remedy="Correct `CFBundleExecutable`. For a script, put arm64 first in "
    "`LSArchitecturePriority`. For an installer, list arm64 in `hostArchitectures`.",
    check=_check,
)
