from collections.abc import Iterator
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.links.faults import link_faults
from mac_artifact_check._rules.wheels.code import code_faults


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    yield from link_faults(inspection, RULE.id, fixed=True)
    yield from code_faults(inspection, RULE.id)


RULE = Rule(
    "external-library",
    summary="A binary needs a library at a fixed path that users' Macs do not have.",
    cause="The linker recorded where the library was on the build machine, such as a Homebrew, "
    "Nix or home folder, so tests pass there. Users see `Library not loaded`. Loading the "
    "system's unversioned libcrypto from Python counts too, since macOS then ends the process.",
    severity="An error, or a warning for a plug-in or side program. A note when you list the "
    "library under `external-libraries`, or macOS falls back to its own copy.",
    remedy="Put the library in the package, link the copy that comes with macOS, or link "
    "statically.",
    check=_check,
)
