"""min-os, for Metal libraries: macOS refuses one that is compiled for a later major version."""

from collections.abc import Iterator, Sequence
from posixpath import dirname

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._macho.facts import METAL_ARCHITECTURE
from mac_artifact_check._rules.binaries.retag import for_later_macos
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.wording import it, who
from mac_artifact_check._versions import MacOS, MacOSRange


def metal_faults(inspection: Inspection, rule: str) -> Iterator[Fault[MacOS]]:
    oldest = inspection.oldest_claimed
    libraries = [
        (file, MacOS(image.minos.major))
        for file in inspection.package.files.values()
        if (image := file.image) and image.architecture == METAL_ARCHITECTURE and image.minos
    ]
    first = inspection.gate.first
    with_older_choice = {dirname(file.path) for file, since in libraries if since <= first}
    for file, since in libraries:
        if since > oldest:
            has_choice = since > first and dirname(file.path) in with_older_choice
            yield inspection.fault(
                rule,
                file,
                _explain,
                since,
                ("metal",),
                doubts=(BinaryDoubt.OLDER_METAL_LIBRARY,) * has_choice,
                macos=(MacOSRange(oldest, since.previous()),),
                edits=for_later_macos(inspection, since),
            )


def _explain(group: Sequence[Fault[MacOS]]) -> Explanation:
    since = max(fault.data for fault in group)
    return Explanation(
        f"{who(group, 'holds', 'hold')} Metal code for the GPU that needs macOS {since} or later",
        f"Compile {it(group)} with `metal -mmacosx-version-min=` set to the oldest macOS that you "
        f"support, or state that the package needs macOS {since}.",
        users_get="an error from Metal when the library is opened or its functions are used",
    )
