"""The `reports` input: other jobs' stored reports, read as untrusted data and merged."""

from dataclasses import replace

from mac_artifact_check._action.inputs import CheckInputs
from mac_artifact_check._errors import CheckError, SourceError, UsageError
from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._pipeline.merge import judge_together, merge
from mac_artifact_check._report.stored import load_report
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.resolution import SourceFile
from mac_artifact_check._sources.specs import resolve

_APPLY_TO_A_MERGE = {"fail-on", "partial", "expect", "config", "limit", "cache-dir", "jobs"}


def merge_reports(inputs: CheckInputs, settings: Settings) -> Report:
    """Load the reports and merge them, under this step's `fail-on`, `partial` and `expect`."""
    switched_on = {k for k, v in inputs.options.items() if str(v).lower() not in ("off", "false")}
    if unusable := sorted(switched_on - _APPLY_TO_A_MERGE):
        raise UsageError(f"{unusable[0]} has no effect on reports; set it in the jobs that check")
    reports = [report for spec in inputs.reports for report in _load(spec, settings)]
    strict = settings.fail_on == "warning"
    reports = [
        replace(
            report,
            strict=report.strict or strict,
            only_new=report.only_new or settings.fail_on == "new",
            expect=tuple(dict.fromkeys((*report.expect, *settings.expect))),
        )
        for report in reports
    ]
    if len(reports) == 1 and (settings.expect or settings.partial):
        return judge_together(reports, partial=settings.partial or reports[0].partial)
    return merge(reports, partial=settings.partial)


def _load(spec: str, settings: Settings) -> list[Report]:
    """The reports that a spec names. One that cannot be read comes back as an incomplete one."""
    try:
        reports = [r for source in resolve(spec, settings).files for r in _read(source, spec)]
        if not reports:
            raise SourceError(f"{display(spec)} holds no .json report")
        return reports
    except CheckError as failure:
        return [_missing(spec, failure)]


def _read(source: SourceFile, spec: str) -> list[Report]:
    try:
        files = source.fetch() if source.fetch else ()
        # A folder or an artifact may hold the HTML and SARIF too.
        wanted = [f for f in files if f.name.lower().endswith(".json") or spec.endswith(f.name)]
        return [load_report(file.path) for file in wanted]
    except CheckError as failure:
        return [_missing(spec, failure)]


def _missing(spec: str, failure: CheckError) -> Report:
    return Report(not_checked=(NotChecked(display(spec), str(failure), fatal=True),))
