"""Turns what an index offers for one requirement into a fault."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.releases import VersionDoubt
from mac_artifact_check._doubts.requirements import RequirementDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.wheel_needs import Need
from mac_artifact_check._macos.python import MAINTAINED, Python
from mac_artifact_check._model import Detail
from mac_artifact_check._rules import min_os, missing_dependency
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._sources.availability import Availability, Supply
from mac_artifact_check._text import listing
from mac_artifact_check._versions import EVERY_MACOS, MacOSRange

_WORST_FIRST = (
    Supply.NOTHING,
    Supply.NEWER_MACOS,
    Supply.COMPILES,
    Supply.SOURCE_ONLY,
    Supply.OLDER_WHEEL,
)
_STOPS_INSTALL = _WORST_FIRST[:2]
_LEAVE_OUT = "`; sys_platform != 'darwin' or platform_machine != 'arm64'`"


class Shortfall(NamedTuple):
    need: Need
    pythons: Sequence[Python]  # those that get no ready wheel, oldest first
    found: Availability  # for the newest of them
    on_every_python: bool
    named: bool  # the user asked for these Pythons, so each must work


def shortfall(
    need: Need, found: Mapping[Python, Availability], supported: Sequence[Python], *, named: bool
) -> Shortfall | None:
    """The worst that happens on every Python, or on one that is named or still in wide use."""
    known = [python for python in found if found[python].supply is not Supply.UNKNOWN]
    in_use = [python for python in supported if named or python >= MAINTAINED[0]] or supported[-1:]
    for supply in _STOPS_INSTALL if need.extra else _WORST_FIRST:
        pythons = [python for python in known if found[python].supply is supply]
        everywhere = pythons == known and len(found) == len(supported)
        if not everywhere:
            # A Python for which no platform has wheels yet says nothing about Macs.
            pythons = [p for p in pythons if p in in_use and supply is not Supply.SOURCE_ONLY]
        if pythons:
            return Shortfall(need, pythons, found[pythons[-1]], everywhere, named)
    return None


def supply_fault(inspection: Inspection, short: Shortfall) -> Fault[Shortfall]:
    supply, rule, macos = short.found.supply, missing_dependency.RULE.id, EVERY_MACOS
    if needs_macos := short.found.needs_macos:
        rule = min_os.RULE.id
        macos = (MacOSRange(inspection.oldest_claimed, needs_macos.previous()),)
    return Fault(
        rule,
        (short.need.name, supply.name),
        short,
        _explain,
        artifact=inspection.artifact,
        doubts=_doubts(short, minimum_is_set=bool(inspection.settings.min_macos)),
        macos=macos,
        claimed_macos=inspection.package.claims.min_macos,
    )


def _doubts(short: Shortfall, *, minimum_is_set: bool) -> tuple[Doubt, ...]:
    supply = short.found.supply
    holds = {
        RequirementDoubt.BUILT_EVERYWHERE: supply is Supply.SOURCE_ONLY,
        RequirementDoubt.OLDER_VERSION: supply is Supply.OLDER_WHEEL,
        VersionDoubt.ONLY_AN_EXTRA: bool(short.need.extra),
        RequirementDoubt.MAY_COMPILE: short.found.has_source,
        RequirementDoubt.NO_MINIMUM_SET: supply is Supply.NEWER_MACOS and not minimum_is_set,
        RequirementDoubt.OTHER_PYTHONS: not (short.on_every_python or short.named),
    }
    return tuple(doubt for doubt, applies in holds.items() if applies)


def _explain(group: Sequence[Fault[Shortfall]]) -> Explanation:
    need, pythons, found, on_every_python, _ = group[0].data
    extras = [fault.data.need.extra for fault in group if fault.data.need.extra]
    who = f"its extra {extras[0]} requires" if extras else "it requires"
    if extras[1:]:
        who = f"its extras {listing(extras)} require"
    wanted = f"{who} {need.name}{need.ranges[pythons[-1]]}"
    where = "" if on_every_python else f" on {listing(map(str, pythons))}"
    problem, advice = _wording(need.name, found, where)
    words = Explanation(f"{wanted}, {problem}", advice)
    if found.supply in (Supply.NOTHING, Supply.COMPILES):
        words = words._replace(details=(Detail("wheels for", listing(found.platforms)),))
    if found.has_source:
        return words._replace(users_get="a build from source, which needs a compiler")
    return words._replace(users_see=f"No matching distribution found for {need.name}")


def _wording(name: str, found: Availability, where: str) -> tuple[str, str]:
    """The end of the headline, and the advice."""
    if found.supply is Supply.NEWER_MACOS:
        return (
            f"whose Apple Silicon wheels need macOS {found.needs_macos}{where}",
            f"Allow a version of {name} that has a wheel for older systems, or tell your users "
            f"that they need macOS {found.needs_macos}.",
        )
    if found.supply is Supply.OLDER_WHEEL:
        return (
            f"which has an Apple Silicon wheel{where} at {found.version} but not at {found.newest}",
            f"Limit it to <={found.version} on Apple Silicon, as lock tools choose the newest.",
        )
    if found.supply is Supply.SOURCE_ONLY:
        return f"which is published only as source{where}", f"Ask {name} to publish wheels."
    has = "no wheel" if found.has_source else "neither source nor a wheel"
    return (
        f"which has {has} for Apple Silicon{where}",
        "Require a version or a replacement that has an Apple Silicon wheel. If your code can do "
        f"without it, add {_LEAVE_OUT} to the requirement.",
    )
