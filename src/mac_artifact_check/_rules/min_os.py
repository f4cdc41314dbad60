from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._rules.binaries.retag import for_later_macos
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._text import listing
from mac_artifact_check._versions import MacOS, MacOSRange


def _check(inspection: Inspection) -> Iterator[Fault[MacOS]]:
    oldest, gate = inspection.oldest_claimed, inspection.gate
    promised = inspection.package.claims.min_macos or gate.first
    explain = partial(_explain, inspection)
    for file in filter(runs_on_mac, inspection.prediction.files):
        minos = file.arm64 and file.arm64.minos
        if not minos or minos <= oldest:
            continue
        fields: dict[str, Any] = {"macos": (MacOSRange(oldest, minos.previous()),)}
        if not (inspection.settings.min_macos and minos > gate.first):
            # It is no error whichever code opens the file, so that code need not be read.
            fields["routes"] = ()
            if minos.major <= promised.major:
                fields["doubts"] = (BinaryDoubt.NO_PROMISE_BROKEN,)
            elif minos > gate.first:
                fields["doubts"] = (BinaryDoubt.NO_MINIMUM_SET,)
        edits = for_later_macos(inspection, minos)
        yield inspection.fault(RULE.id, file, explain, minos, edits=edits, **fields)


def _explain(inspection: Inspection, group: Sequence[Fault[MacOS]]) -> Explanation:
    versions = sorted({fault.data for fault in group})
    floor, first_checked = inspection.oldest_claimed, inspection.gate.first
    against = f"the artifact claims {floor}"
    if inspection.settings.min_macos and versions[0] > first_checked:
        floor, against = first_checked, f"it is checked from macOS {first_checked}"
    elif not inspection.package.claims.min_macos:
        against = "the artifact states no minimum"
    return Explanation(
        f"{who(group, 'is', 'are')} built for macOS {listing(map(str, versions))}, but {against}",
        f"Build every part for macOS {floor}, or raise the claim to cover {versions[-1]}.",
        users_get="a `Symbol not found` error, if the code uses what their macOS lacks",
        prevention="To prevent it, set MACOSX_DEPLOYMENT_TARGET (CMake: "
        "CMAKE_OSX_DEPLOYMENT_TARGET), and bundle no Homebrew builds: they target their host.",
    )


RULE = Rule(
    "min-os",
    summary="A binary is built for a newer macOS than the artifact claims.",
    cause="The compiler targets the build machine's macOS unless told otherwise. dyld does not "
    "refuse such a file, but it may use symbols that older systems lack.",
    severity="A warning for a newer major version and a note for a newer minor one, which a wheel "
    "tag cannot express. An error only against a `--min-macos` that you state.",
    remedy="Set `MACOSX_DEPLOYMENT_TARGET` for every part of the build, or raise the claim.",
    check=_check,
)
