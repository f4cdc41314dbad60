"""Tells which findings are new since a baseline, which were there before, and which are gone."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from mac_artifact_check._model import SEVERITIES, Finding
from mac_artifact_check._policy.findings import Ruling, cause_id
from mac_artifact_check._text import without_versions

ProductOf = Callable[[str], Hashable]  # from an artifact's id to what it shares across releases


class _Sighting(NamedTuple):
    place: Hashable  # the product, the rule, and the path without its version numbers
    cause: str  # empty if a stored report does not give it, and then it matches any cause


class Sightings:
    """Where one release has faults, path by path."""

    def __init__(self, rulings: Iterable[Ruling], product_of: ProductOf) -> None:
        self._product_of = product_of
        self._worst: dict[Hashable, dict[str, int]] = defaultdict(dict)
        for ruling in rulings:
            rank = SEVERITIES.index(ruling.finding.severity)
            for place, cause in self.of(ruling):
                self._worst[place][cause] = min(rank, self._worst[place].get(cause, rank))

    def of(self, ruling: Ruling) -> Iterator[_Sighting]:
        finding = ruling.finding
        product = finding.artifact and self._product_of(finding.artifact)
        shares = [(fault.paths, cause_id(fault)) for fault in ruling.faults]
        for paths, cause in shares or [(finding.paths, finding.cause_id)]:
            for path in paths or [""]:
                yield _Sighting((product, finding.rule, without_versions(path)), cause)

    def has(self, sighting: _Sighting, as_bad_as: str = "note") -> bool:
        known = self._worst.get(sighting.place, {})
        causes = (sighting.cause, "") if sighting.cause else known
        limit = SEVERITIES.index(as_bad_as)
        return any(known[cause] <= limit for cause in causes if cause in known)


def with_history(ruling: Ruling, now: Sightings, before: Sightings) -> Ruling:
    """Mark a finding new or old. It is new if any path had no such fault, or a milder one."""
    finding = ruling.finding
    if finding.evidence == "observed":  # the baseline was not run, so there is no telling
        return ruling
    is_old = all(before.has(sighting, finding.severity) for sighting in now.of(ruling))
    return ruling._replace(finding=replace(finding, history="old" if is_old else "new"))


def gone(earlier: Iterable[Ruling], now: Sightings, before: Sightings) -> Iterator[Finding]:
    """The baseline's findings that none of their paths has any more."""
    for ruling in earlier:
        if _was_a_fault(ruling) and not any(map(now.has, before.of(ruling))):
            yield ruling.finding


def _was_a_fault(ruling: Ruling) -> bool:
    """Whether it was a real fault. A warning that only asked for another package was not."""
    if ruling.finding.severity != "warning":
        return ruling.finding.severity == "error"
    return any(fault.awaits is None for fault in ruling.faults)
