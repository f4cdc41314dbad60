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
    summary="A download is not signed with a Developer ID, or Apple's notary would refuse it.",
    cause="macOS blocks what a browser has downloaded unless a Developer ID signed it and Apple "
    "notarized it. The notary refuses an upload if any code in it, even inside a jar or a wheel, "
    "lacks a Developer ID, a timestamp or the hardened runtime.",
    severity="`--signing` decides. With `any`, the default, it is a warning for an app or an "
    "installer and a note for a bare program. `ad-hoc` accepts code without a Developer ID, and "
    "`notarized` makes that an error. A Developer ID without a stapled ticket is only a note, "
    "since Apple may have notarized it all the same.",
    remedy="Sign all the code with a Developer ID, notarize it and staple the ticket. If you ship "
    "without a certificate on purpose, pass `--signing ad-hoc`.",
    check=_check,
)
