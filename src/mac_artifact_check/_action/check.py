"""The first step: make the report, store it and set the outputs. It writes nothing to GitHub."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from mac_artifact_check import _extras
from mac_artifact_check._action import handover, install
from mac_artifact_check._action.inputs import CheckInputs, PublishInputs
from mac_artifact_check._action.reports import merge_reports
from mac_artifact_check._action.trust import refuse_unsafe_use
from mac_artifact_check._config.options import build_settings
from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._pipeline.check import run
from mac_artifact_check._publish import job
from mac_artifact_check._report.escape import log_safe
from mac_artifact_check._report.render import render, save, save_all
from mac_artifact_check._settings import Settings


def main(handed_over: str = "") -> int:
    """Return 0 whatever the verdict, so that the report is published before the job fails."""
    inputs, publishing = CheckInputs.read(), PublishInputs.read()
    settings = build_settings(inputs.options)
    refuse_unsafe_use(settings, publishing)
    _extras.installer = install.add_extra
    if handed_over:
        with handover.resumed(Path(handed_over)):
            report = _run(inputs, settings)
    else:
        _install_extras(inputs, publishing, settings)
        if inputs.reports:
            report = merge_reports(inputs, settings)
        elif settings.runtime == "off":
            report = _run(inputs, settings)
        else:
            handover.restart_without_credentials(inputs.artifacts, settings, _new_folder())
    report = _show(report, inputs)
    failed = report.verdict == "fail" and settings.fail_on != "never"
    _record(report, 2 if report.verdict == "incomplete" else int(failed))
    return 0


def _run(inputs: CheckInputs, settings: Settings) -> Report:
    if not inputs.fix:
        return run(inputs.artifacts, settings)
    from mac_artifact_check._pipeline.fix.run import mend

    return mend(inputs.artifacts, settings, inputs.fix)


def record_failure(message: str) -> None:
    """Write outputs, a summary and an incomplete report for a check that could not start."""
    report = Report(not_checked=(NotChecked("", message, fatal=True),))
    _record(report, 2)
    job.write_summary(report)


def _install_extras(inputs: CheckInputs, publishing: PublishInputs, settings: Settings) -> None:
    specs = (*inputs.artifacts, *inputs.reports, *settings.companions, settings.baseline or "")
    if publishing.s3 or any(spec.lower().startswith("s3://") for spec in specs):
        install.add_extra("s3")
    if inputs.reports:
        return
    names_pypi = any(spec.lower().startswith("pkg:pypi/") for spec in specs)
    if names_pypi or settings.fetch_dependencies or settings.baseline == "previous":
        install.add_extra("pypi")
    if settings.runtime != "off":
        install.add_extra("runtime")


def _show(report: Report, inputs: CheckInputs) -> Report:
    """Write the log and the `output` files. Failing to write one does not lose the report."""
    several = len(inputs.outputs) > 1
    failures = save_all(
        report, inputs.outputs, inputs.format, verbose=inputs.verbose, several=several
    )
    gaps = (NotChecked("", failure, fatal=True) for failure in failures)
    report = replace(report, not_checked=(*report.not_checked, *gaps))
    format = "text" if inputs.outputs else inputs.format or "text"
    print(log_safe(render(report, format, verbose=inputs.verbose)), flush=True)
    return report


def _record(report: Report, exit_code: int) -> None:
    folder = _new_folder()
    paths = {format: folder / f"report.{format}" for format in ("json", "sarif", "html")}
    for format, path in paths.items():
        save(report, path, format)
    job.set_outputs(
        {
            "verdict": report.verdict,
            "errors": report.count("error"),
            "warnings": report.count("warning"),
            "report": paths["json"],
            "sarif": paths["sarif"],
            "html": paths["html"],
            "exit-code": exit_code,
        }
    )


def _new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="mac-artifact-check-", dir=os.environ.get("RUNNER_TEMP")))
