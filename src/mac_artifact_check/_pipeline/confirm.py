"""Really loads each artifact that fits this machine, and adds what happened to the report."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._clients.github_event import PRIVILEGED_EVENTS
from mac_artifact_check._errors import UsageError
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import NotChecked, Report, Run
from mac_artifact_check._rules.runtime_findings import Judge
from mac_artifact_check._rules.runtime_verdict import weigh
from mac_artifact_check._runtime.host import RuntimeHost, this_host
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import CannotRunError, OutageError
from mac_artifact_check._settings import Settings

_SYSTEMS = ("Darwin", "Linux")


def preflight(settings: Settings) -> None:
    """Refuse, before anything is downloaded, a run that must not or cannot happen."""
    if (event := os.environ.get("GITHUB_EVENT_NAME")) in PRIVILEGED_EVENTS:
        raise UsageError(
            f"--runtime is refused on {event}, where it could run a pull request's code with "
            "the repository's secrets; run it on pull_request"
        )
    host = this_host()
    if settings.runtime == "require" and not host.apple_silicon:
        raise UsageError(f"--runtime require needs a native arm64 Mac, and this is {host}")
    if settings.runtime == "host" and host.system not in _SYSTEMS:
        raise UsageError(f"--runtime host needs macOS or Linux, and this is {host}")


def confirm(
    report: Report,
    packages: Mapping[str, Package],
    companions: Sequence[Package],
    plans: Mapping[str, Plan],
    settings: Settings,
) -> Report:
    host = this_host()
    nor_test = ", nor was the test command" if settings.test_command else ""
    if settings.runtime != "host" and not host.apple_silicon:
        reason = f"nothing was run{nor_test}: that needs a native arm64 Mac, and this is {host}"
        return _with_gaps(report, [NotChecked("", reason)])

    fitting = {name: package for name, package in packages.items() if host.fits(package)}
    companions = [companion for companion in companions if host.fits(companion)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        for name, package in packages.items():
            macos = None if settings.runtime == "host" else host.macos
            # A plan says what an Apple Silicon Mac opens; a jar's loader is the same everywhere.
            plan = plans.get(name) if host.apple_silicon or package.format == "jar" else None
            judge = Judge(name, str(host), macos, plan, settings)
            if name in fitting:
                job = Job(
                    package, plan, _akin(package, companions), _akin(package, fitting.values())
                )
                report = _try(report, job, judge, host, Path(cache))
            elif not package.skip_reason and package.format != "other":
                report = _not_run(report, judge, CannotRunError("it is not meant for this machine"))

    if not any(artifact.runs for artifact in report.artifacts):
        reason = f"nothing was run{nor_test}: no artifact is meant for {host}"
        report = _with_gaps(report, [NotChecked("", reason)])
    return _demand_test(report, settings)


def _akin(package: Package, others: Iterable[Package]) -> list[Package]:
    return [other for other in others if other.format == package.format and other is not package]


def _try(report: Report, job: Job, judge: Judge, host: RuntimeHost, cache: Path) -> Report:
    # The libraries that start and stop processes are an extra, needed only from here on.
    from mac_artifact_check._runtime.trial import run_trial

    try:
        trial = run_trial(job, host, judge.settings, cache)
    except CannotRunError as obstacle:
        return _not_run(report, judge, obstacle)
    static = [finding for finding in report.findings if finding.artifact == judge.artifact]
    outcome = weigh(trial, judge, static, is_jar=job.package.format == "jar")
    findings = (*(outcome.revised.get(f, f) for f in report.findings), *outcome.observed)
    report = _with_run(replace(report, findings=findings), judge.artifact, outcome.run)
    return _with_gaps(report, [NotChecked(judge.artifact, gap) for gap in outcome.gaps])


def _not_run(report: Report, judge: Judge, obstacle: CannotRunError) -> Report:
    reason = str(obstacle)
    reason = reason if len(reason) <= 600 else f"{reason[:600]}…"
    nor_test = ", nor was the test command" if judge.settings.test_command else ""
    gap = f"not run on {judge.host}{nor_test}: {reason}"
    report = _with_run(report, judge.artifact, Run(judge.host, judge.macos, "not-run", reason))
    return _with_gaps(report, [NotChecked(judge.artifact, gap, isinstance(obstacle, OutageError))])


def _demand_test(report: Report, settings: Settings) -> Report:
    """A gate that insists on a run cannot pass if its test never started."""
    if not settings.test_command or settings.runtime == "auto" or report.verdict != "pass":
        return report
    if any(run.outcome != "not-run" for artifact in report.artifacts for run in artifact.runs):
        return report
    return _with_gaps(report, [NotChecked("", "the test command ran for no artifact", fatal=True)])


def _with_run(report: Report, name: str, run: Run) -> Report:
    artifacts = (replace(a, runs=(*a.runs, run)) if a.id == name else a for a in report.artifacts)
    return replace(report, artifacts=tuple(artifacts))


def _with_gaps(report: Report, gaps: Sequence[NotChecked]) -> Report:
    return replace(report, not_checked=(*report.not_checked, *gaps))
