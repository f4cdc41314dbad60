"""version-mismatch, for a version of a requirement that lacks what the package links."""

from collections.abc import Sequence
from dataclasses import replace
from posixpath import basename
from typing import Any, NamedTuple

from mac_artifact_check._doubts.releases import VersionDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import Requirement
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._rules.version_mismatch import RULE, spelled
from mac_artifact_check._text import count, listing


class Blame(NamedTuple):
    fault: Fault[Any]  # a missing symbol or library
    need: Requirement
    version: str
    at_every_end: bool  # the oldest and the newest version allowed both have this fault


def blamed(blame: Blame) -> Fault[Blame]:
    """Restate the fault as the requirement's, so that all of those make one finding."""
    return replace(
        blame.fault,
        rule=RULE.id,
        cause=("lacks", blame.need.name),
        data=blame,
        explain=_explain,
        doubts=(VersionDoubt.ONLY_AN_EXTRA,) * blame.need.optional + blame.fault.doubts,
        edits=(),
        pooled=False,
    )


def _explain(group: Sequence[Fault[Blame]]) -> Explanation:
    first, name = group[0].data, group[0].data.need.name
    versions = listing(fault.data.version for fault in group)
    missing = [basename(library) for fault in group for library in fault.libraries]
    if symbols := {symbol for fault in group for symbol in fault.symbols}:
        missing.append(count(len(symbols), "symbol"))
    advice = f"Narrow the requirement to the versions of {name} that have what is missing."
    if all(fault.data.at_every_end for fault in group):
        advice = (
            f"No version that was tried has it all: require the {name} that it was built against, "
            "or link the library that it really comes from."
        )
    return Explanation(
        f"with {name} {versions}, which the requirements allow, "
        f"{who(group, 'cannot', 'cannot')} find {listing(missing)}",
        advice,
        (Detail("requires", spelled(first.need)),),
        first.fault.explain([first.fault]).users_see,
    )
