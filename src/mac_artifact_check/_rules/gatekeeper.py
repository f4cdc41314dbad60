from collections.abc import Iterator
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    if inspection.plan.is_downloaded:
        from mac_artifact_check._rules.apps.notary import notary_faults
        from mac_artifact_check._rules.apps.trust import trust_faults

        yield from trust_faults(RULE.id, inspection)
        yield from notary_faults(RULE.id, inspection)


RULE = Rule(
    "gatekeeper",
    summary="A download is not signed with a Developer ID, or Apple would refuse to notarize it.",
    cause="macOS blocks a downloaded app unless it has a Developer ID signature and Apple has "
    'notarized it. Users see "Apple could not verify".',
    severity="A warning for an app or installer, and a note for a bare program. `--signing "
    "notarized` makes both errors. A missing notarization ticket is only a note.",
    remedy="Sign all the code with a Developer ID, notarize it and staple the ticket. If you ship "
    "without a certificate on purpose, pass `--signing ad-hoc`.",
    check=_check,
)
