"""The order of a check's stages."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._errors import UsageError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._model import SEVERITIES, NotChecked, Report
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.ignores import apply_ignores, stale_settings
from mac_artifact_check._pipeline.intake import Intake, take_in
from mac_artifact_check._pipeline.judge import Judgement
from mac_artifact_check._rules.lineage import family
from mac_artifact_check._rules.missing_artifact import NOTHING_FOR_MAC, with_release_findings
from mac_artifact_check._settings import Settings


def run(specs: Sequence[str], settings: Settings) -> Report:
    if not specs:
        raise UsageError("there is nothing to check: name a file, folder, glob or package")
    if settings.runtime != "off":
        from mac_artifact_check._pipeline.confirm import preflight

        preflight(settings)
    with tempfile.TemporaryDirectory() as scratch, closing(Workers(settings.jobs)) as workers:
        context = Context(settings.limits, Path(scratch), workers)
        inputs = take_in(specs, settings, context)
        report = _check(inputs, take_in(settings.companions, settings, context), settings, context)
    report = apply_ignores(report, settings.ignore)
    stale = stale_settings(report, [file.package for file in inputs.files], settings)
    findings = sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    return replace(report, findings=tuple(findings), notices=(*report.notices, *stale))


def _check(inputs: Intake, beside: Intake, settings: Settings, context: Context) -> Report:
    judgement = Judgement(inputs, beside, settings, context)
    gaps = [*inputs.failures, *beside.failures, *judgement.report.not_checked]
    gaps += _unused_options(inputs, beside, settings)
    report = replace(
        judgement.report,
        not_checked=tuple(dict.fromkeys(gaps)),
        notices=(*inputs.notices, *beside.notices, *judgement.report.notices),
    )
    failures: list[NotChecked] = []
    if settings.runtime != "off":
        from mac_artifact_check._pipeline.confirm import confirm

        packages = {file.id: file.package for file in inputs.files if file.readable}
        companions = [file.package for file in beside.files if file.readable]
        with contained("", failures):
            report = confirm(report, packages, companions, judgement.plans, settings)
    report = with_release_findings(report)
    if settings.baseline:
        from mac_artifact_check._pipeline.baseline import compare

        with contained("", failures):
            report = compare(report, inputs, beside, settings, context)
    return replace(report, not_checked=(*report.not_checked, *failures))


def _unused_options(inputs: Intake, beside: Intake, settings: Settings) -> Iterator[NotChecked]:
    if settings.runtime == "off":
        if settings.test_command:
            yield NotChecked("", "The test command was not run, since --runtime is off.")
        if inputs.files and all(file.package.skip_reason for file in inputs.files):
            yield NOTHING_FOR_MAC
    if settings.runtime != "host" and inputs.judged:
        yield from (NotChecked("", gap) for gap in _idle_companions(inputs, beside))


def _idle_companions(inputs: Intake, beside: Intake) -> Iterator[str]:
    """A spec's files for other platforms are no loss while one of its files is of use."""
    nested = [jar for file in inputs.judged for jar in file.package.nested]
    wanted = {family(p.format) for p in (*nested, *(file.package for file in inputs.judged))}
    useful = {file.spec for file in beside.files if not file.package.skip_reason}
    for file in beside.files:
        package = file.package
        name = f"{package.claims.project} {package.claims.version}".strip() or file.id
        if package.skip_reason and file.spec not in useful:
            yield f"The companion {name} was not used: it is not for Apple Silicon."
        elif file.readable and not package.skip_reason and family(package.format) not in wanted:
            yield f"The companion {name} was not used: no artifact is of its kind."
