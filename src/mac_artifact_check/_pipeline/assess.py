"""Runs the stages of a check that follow once its inputs are open."""

from collections.abc import Iterator
from dataclasses import replace

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._formats.context import Context
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.coverage import NOTHING_FOR_MAC, with_coverage
from mac_artifact_check._pipeline.describe import with_plan
from mac_artifact_check._pipeline.earned import nothing_to_check, with_unjudged
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake
from mac_artifact_check._pipeline.judge import judge
from mac_artifact_check._policy.ignores import apply_ignores, stale_settings
from mac_artifact_check._settings import Settings


def assess(inputs: Intake, beside: Intake, settings: Settings, context: Context) -> Assessment:
    """Judge the inputs, run them if asked, and compare them with each other and the baseline."""
    result = with_unjudged(judge(inputs, beside, settings, context), inputs, settings, context)
    report = replace(
        result.report,
        artifacts=tuple(with_plan(a, result.plans.get(a.id)) for a in result.report.artifacts),
        not_checked=(*inputs.failures, *beside.failures, *result.report.not_checked),
        notices=(*inputs.notices, *beside.notices, *result.report.notices),
    )
    result = result._replace(report=report).with_gaps(_unused_options(inputs, beside, settings))
    failures: list[NotChecked] = []
    if settings.runtime != "off":
        from mac_artifact_check._pipeline.confirm import confirm

        packages = {file.id: file.package for file in inputs.files if file.readable}
        companions = [file.package for file in beside.files if file.readable]
        with contained("", failures):
            result = confirm(result, packages, companions, settings)
    result = with_coverage(result, settings)
    if settings.baseline:
        from mac_artifact_check._pipeline.baseline import compare

        with contained("", failures):
            result = compare(result, inputs, beside, settings, context)
    if any(ruling.edits for ruling in result.rulings):
        from mac_artifact_check._pipeline.fix.offer import with_fix_arguments

        result = with_fix_arguments(result, inputs, settings)
    report = apply_ignores(result.with_gaps(failures).report, settings.ignore)
    stale = tuple(stale_settings(report, [file.package for file in inputs.files], settings))
    report = replace(report, notices=(*report.notices, *stale), stale_settings=stale)
    return result._replace(report=report)


def _unused_options(inputs: Intake, beside: Intake, settings: Settings) -> Iterator[NotChecked]:
    yield from nothing_to_check(inputs, settings)
    if settings.runtime == "off":
        if settings.test_command:
            yield NotChecked("", "The test command was not run, since --runtime is off.")
        if inputs.files and all(file.package.skip_reason for file in inputs.files):
            yield NOTHING_FOR_MAC
    if settings.runtime != "host" and inputs.judged:
        yield from (NotChecked("", gap) for gap in _idle_companions(inputs, beside))


def _idle_companions(inputs: Intake, beside: Intake) -> Iterator[str]:
    """A sentence for each `--with` package that was of no use.

    A spec's files for other platforms are not mentioned if another of its files was used.
    """
    nested = [jar for file in inputs.judged for jar in file.package.nested]
    wanted = {ecosystem_of(p).family for p in (*nested, *(f.package for f in inputs.judged))}
    useful = {file.spec for file in beside.files if not file.package.skip_reason}
    for file in beside.files:
        package = file.package
        name = f"{package.claims.project} {package.claims.version}".strip() or file.id
        if package.skip_reason and file.spec not in useful:
            yield f"{name}, given with --with, was not used: it is not for Apple Silicon."
        elif (
            file.readable and not package.skip_reason and ecosystem_of(package).family not in wanted
        ):
            yield f"{name}, given with --with, was not used: no artifact is of its kind."
