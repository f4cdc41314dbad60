"""What a wheel requires on an Apple Silicon Mac, for each Python that installs it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from packaging.utils import canonicalize_name

from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._formats.wheel import read_metadata
from mac_artifact_check._macos.python import Python, pythons_for
from mac_artifact_check._versions import DEFAULT_GATE_START, MacOS

if TYPE_CHECKING:
    from packaging.requirements import Requirement as RequirementLine

_USUAL_PYTHON = Python(12)
_MAX_EXTRAS = 8  # tried for one requirement, each at the cost of its whole marker
_OTHER_MACHINES = (
    {"sys_platform": "linux", "platform_system": "Linux"},
    {"platform_machine": "x86_64"},
)


class Need(NamedTuple):
    """One project that the wheel, or one of its extras, requires."""

    name: str
    extra: str  # empty for what every user installs
    ranges: Mapping[Python, str]  # the versions allowed, on each Python where it is required
    by_address: bool = False  # it is required by URL, so no index is asked for it


def read_requirements(wheel: Package) -> tuple[Requirement, ...]:
    """The requirements that apply on one Python that the wheel admits. An extra's are optional."""
    admitted = (python for each in wheel.claims.targets for python in pythons_for(each.runtime))
    python = min(admitted, key=lambda p: abs(p.minor - _USUAL_PYTHON.minor), default=_USUAL_PYTHON)
    mac = python.markers(DEFAULT_GATE_START)
    return tuple(
        Requirement(canonicalize_name(line.name), str(line.specifier), optional=extras != [""])
        for line in _lines(wheel)
        if (extras := _wanted_by(line, mac))
    )


def supported_pythons(wheel: Package) -> list[Python]:
    """Those that its tags and its Requires-Python both admit, oldest first."""
    targets = (target for target in wheel.claims.targets if target.apple_silicon)
    by_tag = {python for target in targets for python in pythons_for(target.runtime)}
    requires_python = read_metadata(wheel).get("requires_python")
    return sorted(python for python in by_tag if python.meets(requires_python))


def needs_on_mac(wheel: Package, pythons: Sequence[Python], macos: MacOS) -> list[Need]:
    """Lines that name one project are joined, and an extra's range takes in the plain one's."""
    ranges: dict[tuple[str, str], dict[Python, list[str]]] = defaultdict(dict)
    by_address = set()
    for line in _lines(wheel):
        name: str = canonicalize_name(line.name)
        for python in pythons:
            for extra in _wanted_by(line, python.markers(macos)):
                ranges[name, extra].setdefault(python, []).append(str(line.specifier))
                by_address |= {(name, extra)} if line.url else set()
    needs = []
    for (name, extra), own in ranges.items():
        plain = ranges.get((name, ""), {}) if extra else {}
        joined = {p: ",".join(filter(None, [*own[p], *plain.get(p, [])])) for p in own}
        needs.append(Need(name, extra, joined, (name, extra) in by_address))
    return needs


def meant_for_mac_in_vain(wheel: Package) -> dict[str, str]:
    """By project, the lines that ask for a Mac with `aarch64`, which no Mac reports.

    A project that a Mac gets through another line is left out.
    """
    macs = [python.markers(DEFAULT_GATE_START) for python in supported_pythons(wheel)]
    misnamed = [mac | {"platform_machine": "aarch64"} for mac in macs]
    lines = list(_lines(wheel))
    served = {canonicalize_name(x.name) for x in lines if any(_wanted_by(x, mac) for mac in macs)}
    return {
        canonicalize_name(line.name): str(line)
        for line in lines
        if canonicalize_name(line.name) not in served
        and any(_only_on(line, mac) for mac in misnamed)
    }


def _only_on(line: "RequirementLine", mac: dict[str, str]) -> bool:
    """A line that also holds on Linux or on an Intel Mac may be meant for those."""
    elsewhere = (_wanted_by(line, mac | other) for other in _OTHER_MACHINES)
    return bool(_wanted_by(line, mac)) and not any(elsewhere)


def _lines(wheel: Package) -> Iterator["RequirementLine"]:
    from packaging import requirements  # slow to import, and a sound wheel never needs it

    for text in read_metadata(wheel).get("requires_dist", []):
        try:
            yield requirements.Requirement(text)
        except (ValueError, RecursionError):
            continue  # a line that pip cannot read names no project


def _wanted_by(line: "RequirementLine", machine: dict[str, str]) -> list[str]:
    """The extras that bring the line in on this machine, or only "" if it always applies."""
    try:
        if not line.marker or line.marker.evaluate(machine | {"extra": ""}):
            return [""]
        extras = re.findall(r'extra == "([^"]*)"', str(line.marker))[:_MAX_EXTRAS]
        return [extra for extra in extras if line.marker.evaluate(machine | {"extra": extra})]
    except (ValueError, KeyError, RecursionError):
        return []
