"""Decides how bad a fault is, and says why it is no worse."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.settings import SettingDoubt
from mac_artifact_check._faults import Fault, Route
from mac_artifact_check._model import SEVERITIES, Severity
from mac_artifact_check._settings import Settings, matches
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange, within


class Grade(NamedTuple):
    severity: Severity
    doubts: tuple[Doubt, ...] = ()  # those that the report gives as the reason


def grade(fault: Fault[Any], settings: Settings) -> Grade:
    """Decide a fault's severity: an error, unless a doubt lowers it.

    The `required` and `optional` settings are applied last. `required` says that a file must load,
    so it does not remove the doubts that are facts: that the file loads after all, or that it fails
    only on a macOS that is not being checked.
    """
    facts = [*(doubt for doubt in fault.doubts if doubt.is_fact), *_version_doubts(fault, settings)]
    own = tuple(doubt for doubt in fault.doubts if not doubt.is_fact)
    routes = dict.fromkeys(
        _after_settings((*own, *route.doubts), fault, route, settings)
        for route in fault.routes or [Route("")]
    )
    doubts = min(routes, key=lambda each: SEVERITIES.index(_ceiling(each)))
    severity = _ceiling([*doubts, *facts])
    # Settling a fact and the first doubt is what it takes, so the report names one of each.
    firsts = (next((d for d in each if d.ceiling == severity), None) for each in (doubts, facts))
    return Grade(severity, tuple(filter(None, firsts)))


def reason(graded: Grade, macos: Sequence[MacOSRange]) -> str:
    """The sentences that say why a finding is not an error, and what would settle it."""
    if not graded.doubts:
        return ""
    why = ", and because ".join(doubt.why for doubt in graded.doubts)
    settled = " ".join(doubt.settled_by for doubt in graded.doubts)
    last = macos[-1].last if SettingDoubt.OLDER_MACOS in graded.doubts else None
    version = str(last or macos[0].first).removesuffix(".0")
    return f"This is a {graded.severity} because {why}. {settled}".strip().format(version=version)


def _ceiling(doubts: Sequence[Doubt]) -> Severity:
    return max((doubt.ceiling for doubt in doubts), key=SEVERITIES.index, default="error")


def _after_settings(
    doubts: tuple[Doubt, ...], fault: Fault[Any], route: Route, settings: Settings
) -> tuple[Doubt, ...]:
    """The doubts once `required` and `optional` are applied.

    A setting that names the faulty file wins over one that names the file that loads it.
    """
    if not (fault.artifact and (settings.required or settings.optional)):
        return doubts
    for paths in filter(any, (fault.paths, (route.opened,))):
        if any(matches(path, settings.required) for path in paths):
            return ()
        if all(matches(path, settings.optional) for path in paths):
            return (SettingDoubt.OPTIONAL, *doubts)
    return doubts


def _version_doubts(fault: Fault[Any], settings: Settings) -> list[Doubt]:
    if fault.macos == EVERY_MACOS:
        return []
    failing = within(fault.macos, MacOSRange(fault.claimed_macos or FIRST_ARM64))
    if not failing:
        return [SettingDoubt.NOT_CLAIMED]
    gate = fault.gate or settings.gate(fault.claimed_macos)
    if within(failing, gate):
        return []
    is_older = failing[-1].first < gate.first
    return [SettingDoubt.OLDER_MACOS if is_older else SettingDoubt.NEWER_MACOS]
