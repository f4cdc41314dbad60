"""What the user of a faulty package can do, as opposed to its publisher."""

import re
from collections.abc import Iterable
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._locks.kinds import LockKind
from mac_artifact_check._locks.pins import Misfit, Omission, Pin
from mac_artifact_check._rules.links.broken import BrokenLink
from mac_artifact_check._sources.purl import Purl
from mac_artifact_check._text import listing, shell_word

_FORMULA = re.compile(r"/opt/homebrew/(?:opt|Cellar)/(\w[\w.+@-]*)/")
FOR_UNLISTED_FILES = (
    "No installed package lists these files as its own. Find what put them there, and install or "
    "build that again for Apple Silicon."
)


def use_version(pin: Pin, version: str | None, kind: LockKind) -> str:
    if not version:
        return ""
    wanted = shell_word(f"{pin.name}=={version}")
    command = kind.relock.format(pin=wanted)
    if kind.redeclare and pin.name in pin.brought_in_by:
        command = kind.redeclare.format(pin=" ".join((*map(shell_word, pin.declared_in), wanted)))
    how = f": `{command}`" if command else ""
    return f"Use {pin.name} {version}, the nearest version found without this problem{how}."


def install_formulas(faults: Iterable[Fault[Any]]) -> str:
    """For the links that lead into Homebrew, by their own path or by way of an rpath."""
    misses = (fault.data.miss for fault in faults if isinstance(fault.data, BrokenLink))
    places = (place for miss in misses for place in (miss.link.name, *miss.places))
    formulas = dict.fromkeys(match[1] for place in places if (match := _FORMULA.match(place)))
    return f"Have Mac users run `brew install {' '.join(formulas)}`." if formulas else ""


def tell_publisher(pin: Pin) -> str:
    spec = shell_word(str(Purl(pin.registry, pin.name.replace(":", "/"), pin.version)))
    command = f"mac-artifact-check check {spec}"
    return f"Report it to the package's publisher, who can see how to mend it with `{command}`."


def relock_for_macs(pin: Pin, kind: LockKind) -> str:
    return (
        f"The registry has an Apple Silicon wheel of {pin.label}, which the {kind.title} leaves "
        f"out. {kind.cover_macs}"
    )


def mark_for_other_systems(pin: Pin, kind: LockKind) -> str:
    """A marker goes on the line that the project controls, which may be a dependent's."""
    on = listing(pin.brought_in_by) if pin.brought_in_by and not kind.is_edited else pin.name
    marker = f'If Macs can do without it, add `; sys_platform != "darwin"` to {on}.'
    return " ".join(filter(None, (marker, kind.keep_covered)))


def for_omission(omission: Omission, kind: LockKind, *, is_published: bool) -> str:
    if is_published:
        return kind.cover_macs
    return (
        f"The registry does not have {omission.name} {omission.version}, so use another version "
        f"of {omission.parent.name}."
    )


def for_misfit(misfit: Misfit, kind: LockKind) -> str:
    if not misfit.pin:
        return kind.cover_macs
    names = listing(misfit.pin.brought_in_by) or misfit.pin.name
    return f"If Macs can do without it, move {names} to optionalDependencies."
