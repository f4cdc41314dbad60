"""Findings as people read them: one entry for a fault that twelve wheels share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mac_artifact_check._model import SEVERITIES, Artifact, Detail, Finding
from mac_artifact_check._report.demangle import demangle_all, with_readable_names
from mac_artifact_check._report.groups import same_faults
from mac_artifact_check._versions import union

_MOST_SYMBOLS_DEMANGLED = 200  # of one finding
_EVIDENCE = {
    "confirmed": "confirmed on a Mac",
    "observed": "seen on a Mac",
    "contradicted": "but it worked on a Mac",
}
_ELSEWHERE = "seen on a machine that is not an Apple Silicon Mac"


class ShownFinding(NamedTuple):
    finding: Finding  # that of the first artifact, with readable names
    artifacts: tuple[str, ...]
    macos: str  # empty for what was seen only in a run that was not on a Mac
    marks: tuple[str, ...]  # its history and evidence, in our own words
    symbols: tuple[str, ...]  # with readable names
    varies: bool  # the other artifacts have other paths, symbols or commands


def gather(
    findings: Iterable[Finding],
    artifacts: Sequence[Artifact] = (),
    *,
    across_artifacts: bool = True,
) -> list[ShownFinding]:
    """Group the findings for display, the worst first and then by component."""
    groups = same_faults(findings, artifacts) if across_artifacts else [[f] for f in findings]
    groups.sort(key=lambda group: (SEVERITIES.index(group[0].severity), group[0].component))
    names = demangle_all(text for first, *_ in groups for text in _texts(first))
    ran_on_mac = {a.id for a in artifacts if any(run.macos for run in a.runs)}
    return [_fault(group, names, ran_on_mac) for group in groups]


def is_quotation(label: str) -> bool:
    """Whether a detail is a command or an error message, rather than a description of one."""
    return label in ("command", "users see")


def _texts(finding: Finding) -> Iterator[str]:
    yield from (finding.message, finding.advice, *finding.chain)
    yield from (detail.text for detail in finding.details)
    yield from finding.symbols[:_MOST_SYMBOLS_DEMANGLED]


def _fault(group: Sequence[Finding], names: dict[str, str], ran_on_mac: set[str]) -> ShownFinding:
    first = group[0]
    readable = replace(
        first,
        message=with_readable_names(first.message, names),
        advice=with_readable_names(first.advice, names),
        chain=tuple(names.get(link, link) for link in first.chain),
        details=tuple(
            # An error message is quoted exactly, since people search for it.
            Detail(label, text if is_quotation(label) else with_readable_names(text, names))
            for label, text in first.details
        ),
    )
    on_macs = (f for f in group if f.evidence != "observed" or f.artifact in ran_on_mac)
    return ShownFinding(
        finding=readable,
        artifacts=tuple(finding.artifact for finding in group if finding.artifact),
        macos=", ".join(map(str, union(span for finding in on_macs for span in finding.macos))),
        marks=_marks(group, ran_on_mac),
        symbols=tuple(names.get(name, name) for name in first.symbols),
        varies=len({(f.paths, f.symbols, f.commands) for f in group}) > 1,
    )


def _marks(group: Sequence[Finding], ran_on_mac: set[str]) -> tuple[str, ...]:
    marks: Counter[str] = Counter(finding.history for finding in group if finding.history)
    for finding in group:
        if finding.evidence != "predicted":
            on_mac = finding.artifact in ran_on_mac
            marks[_EVIDENCE[finding.evidence] if on_mac else _ELSEWHERE] += 1
    return tuple(
        mark if number == len(group) else f"{mark} ({number} of {len(group)})"
        for mark, number in marks.items()
    )
