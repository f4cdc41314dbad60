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
    cause="An app's signature seals every file in it. Most often nobody signed the app at all: "
    "the linker signs each arm64 program, and macOS then expects a seal that is not there. "
    "Otherwise a file changed after signing, or the archive lost the app's symbolic links. Users "
    'are told that the app "is damaged and can\'t be opened", with no way to open it anyway.',
    severity="An error in a release asset. A warning for an app inside an installer or deep in an "
    "archive, unless `--signing notarized` is given. Apps in wheels, jars, npm and conda packages "
    "are not judged, since Gatekeeper never sees them.",
    remedy="Sign the whole app as the last step, ad hoc if you have no certificate: "
    "`codesign --force --deep --sign - X.app`. Pack it with `ditto`, with `zip -y` or in a dmg.",
    check=_check,
)
