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
    summary="A binary links a fixed path that a clean Mac does not have.",
    cause="The linker recorded where it found the library on the build machine: under Homebrew, "
    "Nix, conda or a home folder. Tests pass there, because the library is there too. "
    "Python code that loads the system's unversioned libcrypto or libssl is reported too, since "
    "macOS aborts the process.",
    severity="An error when a module reaches the link, or when nothing that the package's code "
    "names can load. A warning for a plug-in or side tool. A note when `external-libraries` lists "
    "the library, or when dyld falls back to the system's copy, as it does for files built with "
    "an SDK below 14.",
    remedy="Ship the library and link it from `@loader_path`, link the system's copy, or link "
    "statically. For wheels, `delocate-wheel` does the first.",
    check=_check,
)
