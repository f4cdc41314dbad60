"""Turns a refusal by codesign or spctl that no rule predicted into a fault."""

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.runs.faults import ArtifactRun, ending
from mac_artifact_check._runtime.observation import Opinion, Tool

_WORDING = {
    Tool.CODESIGN: (
        "codesign refuses the signature of {name}, though no other check found a fault in it",
        "Start from codesign's message above. Sign it again as the last step before packing it.",
    ),
    Tool.SPCTL: (
        "Gatekeeper refuses {name}, though it is signed with a Developer ID",
        "Start from spctl's message above. Have Apple notarize it, then staple the ticket to it.",
    ),
}


def refusal(opinion: Opinion, run: ArtifactRun) -> Fault[Explanation]:
    (message, advice), subject = _WORDING[opinion.tool], opinion.subject
    details = (Detail("on", run.host), Detail(f"{opinion.tool.value} says", ending(opinion.output)))
    awaits_notary = opinion.tool is Tool.SPCTL and not subject.stapled
    return Fault(
        "runtime-failure",
        (opinion.tool.value, subject.path),
        Explanation(message.format(name=subject.path or run.artifact), advice, details),
        artifact=run.artifact,
        paths=(subject.path,) if subject.path else (),
        doubts=(RunDoubt.NOT_YET_NOTARIZED,)
        * (awaits_notary and run.settings.signing != "notarized"),
        evidence="observed",
    )
