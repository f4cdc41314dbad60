"""The `missing-dependency` faults of a lock: what a Mac cannot install from it."""

from collections.abc import Iterator, Sequence

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.projects import ProjectDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._locks.pins import Misfit, Omission, Pin
from mac_artifact_check._locks.project import Project
from mac_artifact_check._locks.selection import Choice
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.missing_dependency import RULE
from mac_artifact_check._sources.availability import Availability, Supply
from mac_artifact_check._text import listing
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange

LACKS_WHEEL = (Supply.NOTHING, Supply.NEWER_MACOS, Supply.COMPILES)


def wheel_faults(
    choices: Sequence[Choice], project: Project, *, pythons_are_named: bool
) -> Iterator[tuple[Fault[Explanation], list[Choice]]]:
    """The faults of one Python package, given its choice for each Python, and who has each."""
    lacking: dict[tuple[str, Supply], list[Choice]] = {}
    for choice in sorted(choices, key=lambda choice: choice.python or ()):
        if choice.supply and choice.supply.supply in LACKS_WHEEL:
            lacking.setdefault((choice.pin.label, choice.supply.supply), []).append(choice)
    has_wheel = any(c.supply and c.file and c.supply.supply not in LACKS_WHEEL for c in choices)
    is_avoidable = has_wheel or len(choices) < len(project.installs)
    for group in lacking.values():
        first, doubts = group[0], _doubts(group[0].pin, project)
        assert first.supply
        if is_avoidable and not pythons_are_named:
            if first.supply.has_source:
                continue  # most locks allow a Python so old or new that something must compile
            doubts.append(ProjectDoubt.OTHER_PYTHONS_WORK)
        if first.supply.has_source:
            doubts.append(ProjectDoubt.COMPILES)
        needs = first.supply.needs_macos
        fault = Fault(
            RULE.id,
            (first.pin.name,),
            _explain_wheel(first.pin, first.supply, listing(str(each.python) for each in group)),
            artifact=first.id,
            doubts=tuple(doubts),
            macos=(MacOSRange(FIRST_ARM64, needs.previous()),) if needs else EVERY_MACOS,
        )
        yield fault, group


def _explain_wheel(pin: Pin, supply: Availability, pythons: str) -> Explanation:
    problem = f"has no wheel for {pythons} on Apple Silicon"
    if supply.needs_macos:
        problem += f" before macOS {supply.needs_macos.major}"
    outcome = "Mac users must compile it" if supply.has_source else "it cannot be installed"
    return Explanation(
        f"{pin.label} {problem}, so {outcome}",
        details=(Detail("wheels for", listing(supply.platforms)),),
        users_see="" if supply.has_source else f"No matching distribution found for {pin.name}",
    )


def omission_fault(omission: Omission, artifact: str, project: Project) -> Fault[Explanation]:
    parent = omission.parent
    words = Explanation(
        f"{parent.label} needs {omission.name} on Apple Silicon, and the {project.kind.title} "
        "leaves it out",
        details=(Detail("the lock has", listing(omission.others)),),
        users_see=f"Cannot find module {omission.name}",
    )
    cause, doubts = (parent.name, omission.name), tuple(_doubts(parent, project))
    return Fault(RULE.id, cause, words, artifact=artifact, doubts=doubts)


def misfit_fault(misfit: Misfit, artifact: str, project: Project) -> Fault[Explanation]:
    subject = misfit.pin.label if misfit.pin else f"The {project.kind.title}"
    words = Explanation(
        f"{subject} is only for other platforms, so the installer refuses an Apple Silicon Mac",
        details=(Detail("it is for", listing(misfit.platforms)),),
    )
    doubts = tuple(_doubts(misfit.pin, project)) if misfit.pin else ()
    cause = (misfit.pin.name if misfit.pin else "", "platforms")
    return Fault(RULE.id, cause, words, artifact=artifact, doubts=doubts)


def _doubts(pin: Pin, project: Project) -> list[Doubt]:
    return [
        *([ProjectDoubt.MADE_ELSEWHERE] if project.made_elsewhere else []),
        *([ProjectDoubt.OPTIONAL_PACKAGE] if pin.optional else []),
    ]
