"""Runs a check: opens the inputs, then has them assessed."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._errors import UsageError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._locks.kinds import split_projects
from mac_artifact_check._model import Report
from mac_artifact_check._pipeline.intake import take_in
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import trim_cache

_ASSESS = f"{__package__}.assess"


def run(specs: Sequence[str], settings: Settings, needed_later: Sequence[str] = ()) -> Report:
    """Check the specs. `needed_later` names modules to import while the workers read files."""
    with workspace(specs, settings, (_ASSESS, *needed_later)) as context:
        projects, artifacts = split_projects(specs, expects_files=bool(settings.expect))
        beside = take_in(settings.companions, settings, context)
        reports = []
        if projects:
            from mac_artifact_check._pipeline.project.check import check_projects

            reports += check_projects(projects, beside, settings, context)
        if artifacts:
            inputs = take_in(artifacts, settings, context)
            from mac_artifact_check._pipeline.assess import assess
            from mac_artifact_check._pipeline.project.skipped import skipped_lock_notices

            report = assess(inputs, beside, settings, context).report
            notices = (*report.notices, *skipped_lock_notices(inputs))
            reports.append(replace(report, notices=notices))
    if len(reports) == 1:
        return reports[0]
    from mac_artifact_check._pipeline.merge import merge

    return merge(reports, partial=settings.partial)


@contextmanager
def workspace(
    specs: Sequence[str], settings: Settings, needed_later: Sequence[str] = ()
) -> Iterator[Context]:
    """Refuse a check that cannot start, or else give it a scratch folder and workers."""
    if not specs:
        raise UsageError("there is nothing to check: name a file, folder, glob or package")
    if settings.runtime != "off":
        from mac_artifact_check._pipeline.confirm import preflight

        preflight(settings)
    workers = Workers(settings.jobs, needed_later)
    with tempfile.TemporaryDirectory() as scratch, closing(workers):
        yield Context(settings.limits, Path(scratch), workers)
    trim_cache(settings)
