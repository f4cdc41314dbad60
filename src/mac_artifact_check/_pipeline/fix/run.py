"""The order of the stages of `fix`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from posixpath import basename

from mac_artifact_check._errors import UsageError
from mac_artifact_check._locks.kinds import split_projects
from mac_artifact_check._model import Detail, Finding, NotChecked, Report
from mac_artifact_check._pipeline.assess import assess
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.check import workspace
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.fix.libraries import Libraries
from mac_artifact_check._pipeline.fix.mender import Mender, Remedy
from mac_artifact_check._pipeline.fix.outputs import Outputs, places_of, refuse_folder_among_inputs
from mac_artifact_check._pipeline.fix.settings import FixSettings
from mac_artifact_check._pipeline.intake import take_in
from mac_artifact_check._policy.findings import Ruling
from mac_artifact_check._remedy.edits import Copy
from mac_artifact_check._settings import Settings

_MOST_ROUNDS = 16  # each link in a chain of libraries that has to be copied takes one


def mend(specs: Sequence[str], settings: Settings, choices: FixSettings) -> Report:
    """Write the mended release, and return the report on it with the list of changes."""
    if projects := split_projects(specs)[0]:
        raise UsageError(
            f"{projects[0]} lists other people's packages, and `fix` mends only the files that it "
            "is given; name those"
        )
    libraries = Libraries()
    for path in choices.libraries:
        libraries.add(path, settings.limits)
    refuse_folder_among_inputs(choices.out_dir, specs)
    with workspace(specs, settings) as context:
        inputs = take_in(specs, settings, context)
        beside = take_in(settings.companions, settings, context)
        outputs = Outputs(places_of(inputs.fetched), inputs, choices.out_dir or Path())
        menders = [Mender(file, file, choices, libraries, context) for file in inputs.files]

        def check_again(using: Settings) -> Assessment:
            outputs.update([mender.file for mender in menders])
            return assess(replace(inputs, files=outputs.release), beside, using, context)

        # Nothing is run, and no earlier release is fetched, until the files are final.
        static = replace(settings, runtime="off", test_command=None, baseline=None)
        result = _mend_in_rounds(menders, partial(check_again, static), inputs.unopened)
        if static != settings:
            result = check_again(settings)
        if choices.out_dir:
            protected = [file.path for _, file in (*inputs.fetched, *beside.fetched)]
            outputs.refuse_overwriting([*protected, *choices.libraries])
        if not choices.dry_run:
            outputs.write()
    repairs = [repair for mender in menders for repair in mender.repairs()]
    return replace(
        result.report,
        findings=tuple(_with_reasons(result, menders)),
        repairs=(*repairs, *outputs.summary(dry_run=choices.dry_run)),
        notices=(*result.report.notices, *_unused_libraries(libraries.paths, menders)),
    )


def _mend_in_rounds(
    menders: Sequence[Mender], check: Callable[[], Assessment], failures: list[NotChecked]
) -> Assessment:
    """Check and mend until nothing changes. An artifact that had no error never ends with one."""
    result = check()
    failed_before = _failing(result)
    for _ in range(_MOST_ROUNDS):
        if not _mend_once(menders, result, failures):
            break
        result = check()
    failing = _failing(result)
    worse = [m for m in menders if m.file.id in failing and m.original.id not in failed_before]
    for mender in worse:
        mender.undo()
    return check() if worse else result


def _failing(result: Assessment) -> set[str]:
    return {each.artifact for each in result.report.findings if each.severity == "error"}


def _reported(result: Assessment) -> list[Ruling]:
    """The rulings behind the report's findings, which leaves out the ignored ones."""
    kept = set(result.report.findings)
    return [ruling for ruling in result.rulings if ruling.finding in kept]


def _mend_once(menders: Sequence[Mender], result: Assessment, failures: list[NotChecked]) -> bool:
    """One round over all the artifacts. Returns whether the report is out of date."""
    remedies: dict[str, list[Remedy]] = defaultdict(list)
    for finding, faults in _reported(result):
        if finding.severity != "note":
            remedies[finding.artifact] += [fault.edits for fault in faults if fault.edits]
    changed, failed = False, {gap.artifact for gap in failures}
    for mender in menders:
        if remedies[mender.file.id] and mender.file.id not in failed:
            names = {each.file.package.origin.name for each in menders}
            with contained(mender.file.id, failures):
                changed |= mender.mend(remedies[mender.file.id], names)
    return changed or any(gap.artifact not in failed for gap in failures)


def _with_reasons(result: Assessment, menders: Sequence[Mender]) -> Iterator[Finding]:
    by_id = {mender.file.id: mender for mender in menders}
    for finding, faults in _reported(result):
        mender = by_id.get(finding.artifact) if finding.severity != "note" else None
        reasons = dict.fromkeys(map(mender.why_not_mended, faults)) if mender else {}
        details = (*finding.details, *(Detail("not mended", reason) for reason in reasons))
        yield replace(finding, details=details, fix_arguments=(), fix_needs=())


def _unused_libraries(libraries: Mapping[str, Path], menders: Sequence[Mender]) -> Iterator[str]:
    copies = (edit for mender in menders for edit in mender.made if isinstance(edit, Copy))
    used = {libraries[basename(edit.source)] for edit in copies if edit.outside}
    for path in dict.fromkeys(libraries.values()):
        if path not in used:
            yield (
                f"The library {path} was not used. `--library` adds only a library that another "
                "native file needs. If Java or Python loads it, have your build pack it."
            )
