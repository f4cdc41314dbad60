"""Applies every rule to one plan."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.plan import EntryPoint, Plan
from mac_artifact_check._loaders.prediction import predict
from mac_artifact_check._macos import libraries
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._policy.grade import grade
from mac_artifact_check._remedy.edits import Chmod
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.registry import RULES
from mac_artifact_check._settings import Settings, matches


class Examination(NamedTuple):
    inspection: Inspection
    faults: list[Fault[Any]]
    not_checked: list[NotChecked]

    def failing(self) -> Iterator[Fault[Any]]:
        """The faults that are errors or warnings."""
        settings = self.inspection.settings
        return (fault for fault in self.faults if grade(fault, settings).severity != "note")


def examine(
    artifact: str, plan: Plan, settings: Settings, packed_as: File | None = None
) -> Examination:
    """Apply every rule to a plan.

    Members are read on demand, so one rule may meet a damaged file. What the others find is kept.
    """
    plan.limits = settings.limits
    plan.entries = [*plan.entries, *_required_anyway(plan, settings)]
    inspection = Inspection(artifact, predict(plan), settings, packed_as)
    result = Examination(inspection, [], [])
    failures: list[NotChecked] = []
    for check in filter(None, (rule.check for rule in RULES.values())):
        with contained(artifact, failures):
            faults = check(inspection)
            result.faults.extend(_with_directions(f, inspection) if f.edits else f for f in faults)
    with contained(artifact, failures):
        reasons = (*plan.package.not_checked, *map(str, gaps(result)))
        prefix = f"{packed_as.name}: " if packed_as else ""
        result.not_checked.extend(NotChecked(artifact, prefix + reason) for reason in reasons)
        if plan.is_downloaded:
            plan.signing = tuple(each.summary() for each in inspection.signed_code.downloads)
    result.not_checked.extend(failures[:1])
    return result


def _required_anyway(plan: Plan, settings: Settings) -> list[EntryPoint]:
    """The files that the plan left out and `required` names.

    A glob that already matches a planned Mach-O file adds no others, such as its Linux twin.
    """
    taken = [entry.file.name for entry in plan.entries if entry.file.macho]
    globs = [glob for glob in settings.required if not any(matches(n, [glob]) for n in taken)]
    return [entry for entry in plan.left_out if matches(entry.file.name, globs)]


def _with_directions(fault: Fault[Any], inspection: Inspection) -> Fault[Any]:
    """Say where to run a fault's commands, and whether they break an app's seal."""
    how = inspection.ecosystem.where_to_run_commands
    changes_bytes = not all(isinstance(edit, Chmod) for edit in fault.edits)
    if inspection.plan.is_downloaded and fault.paths and changes_bytes:
        from mac_artifact_check._codesign.bundles import sealed_bundle_of

        if bundle := sealed_bundle_of(fault.paths[0], inspection.package.files):
            how = f"{how} Afterwards sign the whole of {bundle} again.".strip()
    return replace(fault, where_to_run=how)


def gaps(result: Examination) -> Iterator[Gap]:
    inspection = result.inspection
    yield from inspection.plan.gaps
    if inspection.plan.is_downloaded:
        yield from inspection.signed_code.gaps()
    awaited = [name for fault in result.failing() if fault.libraries for name in fault.awaits or ()]
    if awaited:
        yield Gap(Unchecked.LINKS_INTO, packages=tuple(awaited))
    images = (file.arm64 for file in inspection.prediction.files if file.arm64)
    links = sorted({link.name for image in images for link in image.links if not link.weak})
    unknown = [n for n in links if libraries.is_system_path(n) and not libraries.status(n).known]
    if unknown:
        yield Gap(Unchecked.SYSTEM_LIBRARY, tuple(unknown))
