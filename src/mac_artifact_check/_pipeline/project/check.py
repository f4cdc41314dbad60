"""The order of the stages in the check of one or more projects."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from mac_artifact_check._errors import SourceError, UnreadableError
from mac_artifact_check._extras import need_extra
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._locks.audience import OtherPythonError
from mac_artifact_check._locks.base_branch import base_commit, read_at
from mac_artifact_check._locks.kinds import ENVIRONMENT, REQUIREMENTS, is_project, path_of
from mac_artifact_check._locks.project import Project, read_lock, read_project
from mac_artifact_check._locks.registries import Registries
from mac_artifact_check._locks.selection import Selection, select
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.baseline import earlier_findings, with_history_by_product
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake
from mac_artifact_check._pipeline.judge import blank_report
from mac_artifact_check._pipeline.project.assess import Services, assess_project
from mac_artifact_check._pipeline.project.threads import DownloadThreads
from mac_artifact_check._policy.ignores import apply_ignores
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display

_DOWNLOADS = 12


def check_projects(
    paths: Sequence[Path], beside: Intake, settings: Settings, context: Context
) -> list[Report]:
    need_extra("pypi")
    context.workers.start()
    with DownloadThreads(_DOWNLOADS) as threads:
        services = Services(Registries(settings), context, threads, beside)
        reports = [apply_ignores(_check(path, services), settings.ignore) for path in paths]
    return list(map(_named_after, reports, paths)) if paths[1:] else reports


def _check(path: Path, services: Services) -> Report:
    settings, failures = services.registries.settings, list(services.beside.failures)
    result = Assessment(blank_report(settings), (), {})
    with contained(path.as_posix(), failures):
        selection = _selected(read_project(path, settings, services.context), services)
        if settings.baseline:
            result = _compared(selection, settings.baseline, services)
        else:
            result = assess_project(selection, services)
    return result.with_gaps(failures).report


def _selected(project: Project, services: Services) -> Selection:
    selection = select(project, services.registries, services.threads)
    if project.kind is not REQUIREMENTS:
        return selection
    from mac_artifact_check._locks.resolver import completed

    whole = completed(selection, services.registries.settings)
    return select(whole, services.registries, services.threads)


def _compared(selection: Selection, spec: str, services: Services) -> Assessment:
    """A baseline that cannot be read is recorded, and the project is checked all the same."""
    settings, gaps = services.registries.settings, list[NotChecked]()
    earlier, shown = None, display(spec)
    # A change of Python must not be blocked by the lock that it replaces.
    with contained("the baseline", gaps), suppress(OtherPythonError):
        if spec.strip().lower() == "previous":
            earlier, shown = _on_base_branch(selection.project, settings), "the base branch"
        elif is_project(path_of(spec)):
            earlier = read_project(path_of(spec), settings, services.context)
        else:
            old = earlier_findings(spec, settings, services.context)
            if not (old.report.artifacts and all(map(is_side_file, old.report.artifacts))):
                old = _part_about(selection.project.path, old)
                return with_history_by_product(assess_project(selection, services), old, shown)
            earlier = _copy_of(selection.project, spec, settings)
    if earlier:
        return _compared_with_project(selection, _selected(earlier, services), shown, services)
    result = assess_project(selection, services).with_gaps(gaps)
    notice = f"No earlier {selection.project.path.name} could be used, so every error is new."
    return result._replace(report=replace(result.report, notices=(*result.report.notices, notice)))


def _part_about(path: Path, stored: Assessment) -> Assessment:
    """In a report on several locks, another lock's error does not make this one's old."""
    own = tuple(a for a in stored.report.artifacts if a.id.endswith(f" in {path.as_posix()}"))
    return stored._replace(report=replace(stored.report, artifacts=own)) if own else stored


def _copy_of(project: Project, spec: str, settings: Settings) -> Project:
    """Read a baseline such as uv.lock.orig, which holds no artifact, as the same kind of lock."""
    if project.kind is ENVIRONMENT or not path_of(spec).is_file():
        raise SourceError(f"{display(spec)} is not a lock, an environment, a report or a release")
    return read_lock(LockText.read(path_of(spec), settings.limits), settings, kind=project.kind)


def _on_base_branch(project: Project, settings: Settings) -> Project | None:
    if project.kind is ENVIRONMENT or not (commit := base_commit()):
        return None
    read = partial(read_at, commit, settings.limits)
    lock = read(project.path)
    with suppress(UnreadableError):  # a broken lock must not block the change that mends it
        return lock and read_lock(lock, settings, read)
    return None


def _compared_with_project(
    selection: Selection, before: Selection, shown: str, services: Services
) -> Assessment:
    """The files that both have are judged at most once, and their faults are old."""
    locked = {(c.id, c.digests, c.pin.optional) for c in before.every()}
    unchanged = {
        each.id
        for each in selection.every()
        if (each.id, each.digests, each.pin.optional) in locked
        and not (each.pin in selection.project.installed or before.project.installed)
    }
    only_new = services.registries.settings.fail_on == "new"
    new = assess_project(selection, services, skip=unchanged if only_new else ())
    old = assess_project(before, services, skip=unchanged, advise=False)
    shared = [r for r in new.rulings if r.finding.artifact in unchanged and r.finding.paths]
    old = old._replace(
        report=replace(old.report, artifacts=old.report.artifacts + new.report.artifacts)
    )
    return with_history_by_product(new, old.with_rulings((*old.rulings, *shared)), shown)


def _named_after(report: Report, path: Path) -> Report:
    """Two locks may hold the same file, and each must keep its own line and history."""

    def named(artifact: str) -> str:
        return f"{artifact} in {path.as_posix()}" if artifact in ids else artifact

    ids = {artifact.id for artifact in report.artifacts}
    return replace(
        report,
        artifacts=tuple(replace(a, id=named(a.id), name=named(a.id)) for a in report.artifacts),
        findings=tuple(replace(f, artifact=named(f.artifact)) for f in report.findings),
        not_checked=tuple(gap._replace(artifact=named(gap.artifact)) for gap in report.not_checked),
    )
