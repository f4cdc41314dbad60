"""Says which parts of a project were not checked."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from mac_artifact_check._locks.selection import Selection
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.project.shelf import gap_for
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import Supply
from mac_artifact_check._text import listing

_SOURCE_ONLY = "Whether it builds on a Mac: it is published only as source code."


def project_gaps(
    selection: Selection, covered: Collection[str], settings: Settings
) -> Iterator[NotChecked]:
    """`covered` has the names of the packages that were opened or have a finding."""
    project, name = selection.project, selection.project.path.as_posix()
    if project.unresolved:
        yield NotChecked(
            "",
            f"The indirect dependencies of {name}. Only its own lines were judged, since uv "
            f"could not resolve it from wheels alone {project.unresolved}.",
        )
    if names := sorted({each for install in project.installs for each in install.unresolved}):
        yield NotChecked(
            "",
            f"The dependencies of {listing(names)}, unless {name} lists them. Only a package "
            "with a wheel for the Mac can be resolved without building it.",
        )
    yield from _unopened(selection, covered)
    for install in project.installs:
        for entry in install.unfollowed:
            reason = f"It comes from {entry.source}. Only packages from a registry are checked."
            yield NotChecked(entry.name, reason)
    if not any(
        install.pins or install.misfits or install.unfollowed for install in project.installs
    ):
        yield NotChecked("", f"{name} has no package that a Mac would install.")
    if left_out := project.installs[0].left_out:
        yield NotChecked("", f"What {name} does not install by default: {listing(left_out)}.")
    if settings.runtime != "off" or settings.test_command:
        yield NotChecked("", f"Nothing from {name} was run: --runtime applies to artifacts only.")


def _unopened(selection: Selection, covered: Collection[str]) -> Iterator[NotChecked]:
    uncovered = defaultdict(list)
    for choice in selection.every():
        if choice.failure:
            yield gap_for(choice, choice.failure)
        elif choice.supply and choice.pin.name not in covered:
            uncovered[choice.pin.label].append(choice)
    for label, choices in uncovered.items():
        if any(each.supply and each.supply.supply is Supply.SOURCE_ONLY for each in choices):
            yield NotChecked(label, _SOURCE_ONLY)
        else:
            pythons = listing(str(each.python) for each in choices)
            yield NotChecked(label, f"No file of it was found for {pythons} on any platform.")


def project_notices(selection: Selection, settings: Settings) -> Iterator[str]:
    pythons = [python for python in selection.choices if python]
    name = selection.project.path.as_posix()
    if pythons and not settings.python:
        span = f"{min(pythons)} to {max(pythons)}"
        others = f", and for the rest of {span} only that its files exist" if pythons[1:] else ""
        yield f"{name} was checked for {pythons[0]}{others}. `--python` chooses another version."
