"""Sets what codesign and spctl said against the findings that predicted it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mac_artifact_check._doubts.apps import SealDoubt
from mac_artifact_check._faults import Fault
from mac_artifact_check._model import Evidence
from mac_artifact_check._policy.findings import Ruling
from mac_artifact_check._rules.runs.faults import ArtifactRun
from mac_artifact_check._rules.runs.opinions import refusal
from mac_artifact_check._runtime.observation import Opinion, Tool

_RULES = {Tool.CODESIGN: "broken-seal", Tool.SPCTL: "gatekeeper"}
# Gatekeeper is sure to refuse any other, so its doing so is no news even if no finding says it.
_MAY_PASS = ("developer-id", "developer-id-installer", "app-store", "apple")


class ToolEvidence(NamedTuple):
    evidence: dict[Ruling, Evidence]
    unforeseen: list[Fault[Any]]


def compare(
    opinions: Sequence[Opinion], run: ArtifactRun, static: Sequence[Ruling]
) -> ToolEvidence:
    result = ToolEvidence({}, [])
    broken = {each.subject for each in opinions if each.tool is Tool.CODESIGN and not each.accepts}
    for opinion in opinions:
        predictions = list(_predicting(opinion, static))
        result.evidence.update(
            dict.fromkeys(predictions, "contradicted" if opinion.accepts else "confirmed")
        )
        is_expected = opinion.tool is Tool.SPCTL and (
            opinion.subject in broken or opinion.subject.signature not in _MAY_PASS
        )
        if not (opinion.accepts or predictions or is_expected):
            result.unforeseen.append(refusal(opinion, run))
    return result


def _predicting(opinion: Opinion, static: Sequence[Ruling]) -> Iterator[Ruling]:
    """The findings that say this tool refuses this app, disk image or installer."""
    path = opinion.subject.path
    rules = {_RULES[opinion.tool]}
    if opinion.subject.kind == "installer":
        rules.add(_RULES[Tool.CODESIGN])
    for ruling in static:
        finding = ruling.finding
        if finding.rule not in rules or finding.severity == "note":
            continue
        if any(SealDoubt.ONLY_UNZIP in fault.doubts for fault in ruling.faults):
            continue  # the copy is made as the Finder would make it
        inside = (f"{path}/",) if opinion.tool is Tool.CODESIGN and path else ()
        if any(each == path or each.startswith(inside) for each in finding.paths or [""]):
            yield ruling
