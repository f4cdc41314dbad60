"""The order of a check's stages."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._errors import UsageError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Package
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._model import SEVERITIES, NotChecked, Report
from mac_artifact_check._pipeline.describe import describe
from mac_artifact_check._pipeline.ignores import apply_ignores, stale_settings
from mac_artifact_check._pipeline.intake import Intake, take_in
from mac_artifact_check._pipeline.judge import Judgement
from mac_artifact_check._rules.missing_artifact import check_release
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
        report = _check(inputs, take_in(settings.companions, settings, context), settings)
    report = apply_ignores(report, settings.ignore)
    stale = stale_settings(report, [file.package for file in inputs.files], settings)
    findings = sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    return replace(report, findings=tuple(findings), notices=(*report.notices, *stale))


def _check(inputs: Intake, beside: Intake, settings: Settings) -> Report:
    companions = [file.package for file in beside.files if file.readable]
    judgement = Judgement(settings)
    judgement.judge(inputs.files, [each for each in companions if not each.skip_reason])
    gaps = [*inputs.failures, *beside.failures, *judgement.not_checked]
    gaps += _unused_options(inputs, beside, settings)
    report = Report(
        artifacts=tuple(map(describe, inputs.files)),
        findings=tuple(judgement.findings),
        not_checked=tuple(dict.fromkeys(gaps)),
        notices=(*inputs.notices, *beside.notices),
        gate=settings.gate(),
        strict=settings.fail_on == "warning",
        partial=settings.partial,
        expect=settings.expect,
        ignored_rules=tuple(each.rule for each in settings.ignore if each.path == "*"),
        config=settings.config_path,
    )
    if settings.runtime != "off":
        report = _confirm(report, inputs, companions, judgement)
    return replace(report, findings=(*report.findings, *check_release(report)))


def _confirm(
    report: Report, inputs: Intake, companions: list[Package], judgement: Judgement
) -> Report:
    from mac_artifact_check._pipeline.confirm import confirm

    packages = {file.id: file.package for file in inputs.files if file.readable}
    plans = {artifact: subject.plan for artifact, subject in judgement.subjects.items()}
    return confirm(report, packages, companions, plans, judgement.settings)


def _unused_options(inputs: Intake, beside: Intake, settings: Settings) -> list[NotChecked]:
    gaps = []
    if settings.runtime == "off":
        if settings.test_command:
            gaps.append(NotChecked("", "The test command was not run, since --runtime is off."))
        if inputs.files and all(file.package.skip_reason for file in inputs.files):
            gaps.append(NotChecked("", "No file that was given is meant for Apple Silicon."))
        if beside.files and all(file.package.skip_reason for file in beside.files):
            gaps.append(NotChecked("", "No companion that was given is for Apple Silicon."))
    return gaps
