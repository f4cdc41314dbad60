"""Says which parts of a project were not checked."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from mac_artifact_check._locks.kinds import may_be_frozen_app
from mac_artifact_check._locks.selection import Selection
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.project.shelf import gap_for
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import Supply
from mac_artifact_check._text import listing, shell_word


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
        yield from (NotChecked(str(line.location), line.why) for line in install.unread)
    if not any(i.pins or i.misfits or i.unfollowed or i.unread for i in project.installs):
        yield NotChecked("", f"{name} has no package that a Mac would install.")
    if left_out := project.installs[0].left_out:
        yield NotChecked("", f"What {name} does not install by default: {listing(left_out)}.")
    if settings.expect:  # a config file that has it may serve the project's releases too
        yield NotChecked("", f"The files that `expect` names: {name} is not a release.")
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
        supplies = [each.supply for each in choices if each.supply]
        pythons = listing(str(each.python) for each in choices)
        if any(each.supply is Supply.SOURCE_ONLY for each in supplies):
            why = "it is published only as source code"
            if any(each.platforms for each in supplies):
                why = f"it has no wheel for {pythons} on any platform"
            yield NotChecked(label, f"Whether it builds on a Mac: {why}.")
        else:
            yield NotChecked(label, f"No file of it was found for {pythons} on any platform.")


def project_notices(selection: Selection, settings: Settings) -> Iterator[str]:
    pythons = [python for python in selection.choices if python]
    project, name = selection.project, selection.project.path.as_posix()
    if may_be_frozen_app(project.path):
        yield (
            f"{name} holds a .dist-info folder, so it was read as an installed Python environment. "
            f"To check its files as a release instead, pass {shell_word(f'{name}/*')}."
        )
    if not pythons or settings.python:
        return
    if pythons[1:]:
        yield (
            f"{name} allows {min(pythons)} to {max(pythons)}. Its packages were opened for "
            f"{pythons[0]}. For the other versions, the check only looked for missing wheels. "
            "`--python` chooses a version."
        )
    elif project.python_reason:
        yield (
            f"{name} was checked for {pythons[0]}, since {project.python_reason}. `--python` "
            "chooses another version."
        )
    else:
        yield f"{name} was checked for {pythons[0]}, which it is made for."
