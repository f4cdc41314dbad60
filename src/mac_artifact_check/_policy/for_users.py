"""Decides which of a package's faults matter to a project that only installs it."""

from dataclasses import replace
from typing import Any

from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._doubts.settings import SettingDoubt
from mac_artifact_check._faults import Fault
from mac_artifact_check._model import Detail
from mac_artifact_check._policy.findings import Ruling
from mac_artifact_check._policy.grade import grade
from mac_artifact_check._project import Dependency
from mac_artifact_check._settings import Settings

# The lock's tool has already chosen the versions and the files.
_SETTLED_BY_THE_LOCK = ("version-mismatch", "bad-tag")
_NOT_ON_THESE_MACS = {
    SettingDoubt.OLDER_MACOS,
    SettingDoubt.NEWER_MACOS,
    PackingDoubt.ONLY_INTEL_SUFFERS,
}


def concerns_users(fault: Fault[Any], settings: Settings) -> bool:
    graded = grade(fault, settings)
    if graded.severity == "note" or fault.rule in _SETTLED_BY_THE_LOCK:
        return False
    return _NOT_ON_THESE_MACS.isdisjoint(graded.doubts)


def worded_for_users(ruling: Ruling, dependency: Dependency, advice: str) -> Ruling:
    """The finding with its place in the project, and without the publisher's repairs."""
    finding = ruling.finding
    place = (Detail("listed at", str(dependency.location)), Detail("needed by", dependency.route))
    finding = replace(
        finding,
        details=(*(each for each in place if each.text), *finding.details),
        advice=advice,
        commands=(),
        about_commands="",
        fix_arguments=(),
        fix_needs=(),
        prevention="",
    )
    return ruling._replace(finding=finding)
