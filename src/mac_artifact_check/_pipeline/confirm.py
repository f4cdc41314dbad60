"""Really loads each artifact that fits this machine, and adds what happened to the report."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._clients.github_event import PRIVILEGED_EVENTS, event_name
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import UsageError
from mac_artifact_check._formats.package import Package
from mac_artifact_check._model import NotChecked, Report, Run, Signing
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.run_outcome import settle
from mac_artifact_check._rules.runs.faults import ArtifactRun
from mac_artifact_check._runtime.host import RuntimeHost, this_host
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import CannotRunError, OutageError
from mac_artifact_check._settings import Settings

_SYSTEMS = ("Darwin", "Linux")


def preflight(settings: Settings) -> None:
    """Refuse, before anything is downloaded, a run that must not or cannot happen."""
    if (event := event_name()) in PRIVILEGED_EVENTS:
        raise UsageError(
            f"--runtime is refused on {event}, where it could run a pull request's code with "
            "the repository's secrets; use the pull_request event instead"
        )
    host = this_host()
    if settings.runtime == "require" and not host.apple_silicon:
        raise UsageError(f"--runtime require needs a native arm64 Mac, and this is {host}")
    if settings.runtime == "host" and host.system not in _SYSTEMS:
        raise UsageError(f"--runtime host needs macOS or Linux, and this is {host}")


def confirm(
    result: Assessment,
    packages: Mapping[str, Package],
    companions: Sequence[Package],
    settings: Settings,
) -> Assessment:
    host = this_host()
    nor_test = ", nor was the test command" if settings.test_command else ""
    if settings.runtime != "host" and not host.apple_silicon:
        reason = f"nothing was run{nor_test}: that needs a native arm64 Mac, and this is {host}"
        return result.with_gaps([NotChecked("", reason)])

    fitting = {
        name: each for name, each in packages.items() if ecosystem_of(each).runs_on(each, host)
    }
    companions = [each for each in companions if ecosystem_of(each).runs_on(each, host)]
    macos = None if settings.runtime == "host" else host.macos
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        for name, package in packages.items():
            ecosystem = ecosystem_of(package)
            # A plan says what an Apple Silicon Mac opens; a jar's loader is the same everywhere.
            plan = result.plans.get(name) if host.apple_silicon or ecosystem.on_class_path else None
            run = ArtifactRun(name, str(host), macos, plan, settings)
            if name in fitting:
                beside, siblings = _akin(package, companions), _akin(package, fitting.values())
                signed = _signed(result.report, name) if macos else ()
                job = Job(package, plan, beside, siblings, ecosystem.is_one_file, signed)
                result = _try(result, job, run, host, Path(cache))
            elif not package.skip_reason and ecosystem.holds_code:
                result = _not_run(result, run, CannotRunError("it is not meant for this machine"))

    if not any(artifact.runs for artifact in result.report.artifacts):
        reason = f"nothing was run{nor_test}: no artifact is meant for {host}"
        result = result.with_gaps([NotChecked("", reason)])
    return result.with_gaps(_untested(result.report, settings))


def _signed(report: Report, name: str) -> tuple[Signing, ...]:
    rows = (row for each in report.artifacts if each.id == name for row in each.signing)
    return tuple(row for row in rows if row.kind != "program")


def _akin(package: Package, others: Iterable[Package]) -> list[Package]:
    ecosystem = ecosystem_of(package)
    return [other for other in others if ecosystem_of(other) is ecosystem and other is not package]


def _try(
    result: Assessment, job: Job, run: ArtifactRun, host: RuntimeHost, cache: Path
) -> Assessment:
    # The libraries that start and stop processes are an extra, needed only from here on.
    from mac_artifact_check._runtime.trial import run_trial

    ecosystem = ecosystem_of(job.package)
    try:
        trial = run_trial(ecosystem.try_out, job, host, run.settings, cache)
    except CannotRunError as obstacle:
        return _not_run(result, run, obstacle)
    static = [ruling for ruling in result.rulings if ruling.finding.artifact == run.artifact]
    outcome = settle(trial, run, static, is_jar=ecosystem.on_class_path)
    kept = (each for ruling in result.rulings for each in outcome.revised.get(ruling, [ruling]))
    result = _with_run(result.with_rulings((*kept, *outcome.observed)), run.artifact, outcome.run)
    return result.with_gaps(NotChecked(run.artifact, gap) for gap in outcome.gaps)


def _not_run(result: Assessment, run: ArtifactRun, obstacle: CannotRunError) -> Assessment:
    reason = str(obstacle)
    reason = reason if len(reason) <= 600 else f"{reason[:600]}…"
    nor_test = ", nor was the test command" if run.settings.test_command else ""
    gap = f"not run on {run.host}{nor_test}: {reason}"
    result = _with_run(result, run.artifact, Run(run.host, run.macos, "not-run", reason))
    return result.with_gaps([NotChecked(run.artifact, gap, isinstance(obstacle, OutageError))])


def _untested(report: Report, settings: Settings) -> list[NotChecked]:
    """Make the verdict incomplete if a run was required and the test command never started."""
    if not settings.test_command or settings.runtime == "auto" or report.verdict != "pass":
        return []
    if any(run.outcome != "not-run" for artifact in report.artifacts for run in artifact.runs):
        return []
    return [NotChecked("", "the test command was not run for any artifact", fatal=True)]


def _with_run(result: Assessment, name: str, run: Run) -> Assessment:
    report = result.report
    artifacts = (replace(a, runs=(*a.runs, run)) if a.id == name else a for a in report.artifacts)
    return result._replace(report=replace(report, artifacts=tuple(artifacts)))
