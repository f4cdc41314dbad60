from collections.abc import Iterable
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule


def _check(inspection: Inspection) -> Iterable[Fault[Any]]:
    if not inspection.plan.is_downloaded:
        return ()
    from mac_artifact_check._rules.apps.seals import seal_faults

    return seal_faults(RULE.id, inspection)


RULE = Rule(
    "broken-seal",
    summary="The signature of an app, a disk image or an installer does not match its contents.",
    cause="Usually only the program was signed, and not the app around it. Otherwise a file "
    'changed after signing, or the archive lost symbolic links. Users see that the app "is '
    "damaged and can't be opened\".",
    severity="An error in a release asset. A warning for an app inside an installer or deep in an "
    "archive.",
    remedy="Sign the whole app last (`codesign --force --deep --sign - X.app` needs no "
    "certificate). Pack it with `zip -y` or in a dmg.",
    check=_check,
)
