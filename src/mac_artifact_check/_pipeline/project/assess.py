"""Judges one project's pins and files, and words the findings for the people who install them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.projects import ProjectDoubt
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Claims
from mac_artifact_check._locks.pins import Pin
from mac_artifact_check._locks.registries import Registries
from mac_artifact_check._locks.selection import Choice, Selection
from mac_artifact_check._model import Artifact, NotChecked
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.intake import Intake
from mac_artifact_check._pipeline.judge import blank_report
from mac_artifact_check._pipeline.project.advice import Adviser
from mac_artifact_check._pipeline.project.gaps import project_gaps, project_notices
from mac_artifact_check._pipeline.project.jar_users import JarUsers
from mac_artifact_check._pipeline.project.packages import PackageJudge, PackageResult
from mac_artifact_check._pipeline.project.shelf import Shelf
from mac_artifact_check._pipeline.project.unserved import unserved_registries
from mac_artifact_check._policy.findings import rule_on
from mac_artifact_check._policy.for_users import worded_for_users
from mac_artifact_check._project import UNCHANGED, Dependency
from mac_artifact_check._rules.projects import advice
from mac_artifact_check._rules.projects.pins import misfit_fault, omission_fault, wheel_faults
from mac_artifact_check._rules.version_mismatch import check_lockstep
from mac_artifact_check._settings import matches
from mac_artifact_check._text import count, listing

_FORMATS = {"pypi": "wheel", "npm": "npm", "maven": "jar", "conda": "conda"}


class Services(NamedTuple):
    """What the projects of one run share."""

    registries: Registries
    context: Context
    threads: Executor
    beside: Intake  # the packages given with --with


class _PinFault(NamedTuple):
    fault: Fault[Any]
    dependency: Dependency
    registry: str
    advise: Callable[[], str]


def assess_project(
    selection: Selection, services: Services, *, skip: Collection[str] = (), advise: bool = True
) -> Assessment:
    """The files whose ids are in `skip` are not opened, unless another one needs them."""
    registries, settings = services.registries, services.registries.settings
    shelf = Shelf(selection.project, registries, services.context, services.threads)
    packages = PackageJudge(selection, shelf, services.beside, settings, services.context)
    adviser = Adviser(selection.project.kind, registries, packages)
    jar_users = JarUsers(selection, shelf, registries, services.threads)
    selection, notices = _without(selection, settings.exclude)
    chosen = selection.to_open(every_build=bool(settings.python))
    results = packages.judge([each for each in chosen if each.id not in skip])
    failures = [shelf.failures[each] for each in results if each in shelf.failures]
    artifacts, rulings = {}, []
    for listed in chosen:
        faults = results.get(listed.id, PackageResult()).faults
        choice, doubts = _in_project(listed, jar_users) if faults else (listed, ())
        artifacts[choice.id] = _artifact(choice, results.get(choice.id), shelf)
        for ruling in rule_on((replace(f, doubts=f.doubts + doubts) for f in faults), settings):
            is_error = advise and ruling.finding.severity == "error"
            words = adviser.for_files(choice, ruling.faults, is_error=is_error)
            rulings.append(worded_for_users(ruling, _dependency(choice.pin), words))
    for fault, dependency, registry, words_for in _pin_faults(selection, chosen, adviser, services):
        artifacts.setdefault(fault.artifact, _listed(fault.artifact, dependency, registry))
        [ruling] = rule_on([fault], settings)
        rulings.append(worded_for_users(ruling, dependency, words_for() if advise else ""))
    given = [Claims(each.pin.name, each.pin.version) for each in chosen]
    in_step = [each for group in settings.lockstep for each in check_lockstep(group, given, ())]
    rulings += rule_on((each for each in in_step if isinstance(each, Fault)), settings)
    covered = {artifact.dependency.name for artifact in artifacts.values() if artifact.dependency}
    gaps = failures + [gap for result in results.values() for gap in result.gaps]
    report = replace(
        blank_report(settings),
        artifacts=tuple(artifacts.values()),
        notices=(*project_notices(selection, settings), *notices),
    )
    gaps += [NotChecked("", str(each)) for each in in_step if not isinstance(each, Fault)]
    gaps += project_gaps(selection, covered, settings)
    gaps += unserved_registries(selection, chosen, skip, shelf)
    return Assessment(report, (), {}).with_rulings(rulings).with_gaps(gaps)


def _without(selection: Selection, globs: Sequence[str]) -> tuple[Selection, list[str]]:
    """Leave out the packages that `--exclude` names. Others may still link to their files."""
    left_out = set()

    def keeps(pin: Pin, file_name: str) -> bool:
        if is_named := any(matches(name, globs) for name in (pin.name, file_name) if name):
            left_out.add(pin.name)
        return not is_named

    kept = selection.only(keeps) if globs else selection
    notice = f"--exclude left out {count(len(left_out), 'package')}: {listing(sorted(left_out))}."
    return kept, [notice] if left_out else []


def _in_project(choice: Choice, jar_users: JarUsers) -> tuple[Choice, tuple[Doubt, ...]]:
    """A faulty package with what brings it in, and why the project may do without it."""
    if choice.pin.registry != "maven":
        return choice, (ProjectDoubt.OPTIONAL_PACKAGE,) if choice.pin.optional else ()
    pin = replace(choice.pin, brought_in_by=jar_users.brought_in_by(choice.pin))
    doubts = (ProjectDoubt.NOT_CALLED,) if jar_users.may_go_unused(choice) else ()
    return choice._replace(pin=pin), doubts


def _pin_faults(
    selection: Selection, chosen: Sequence[Choice], adviser: Adviser, services: Services
) -> Iterator[_PinFault]:
    project, ids = selection.project, {each.pin.label: each.id for each in chosen}
    named = bool(services.registries.settings.python)
    by_name: dict[str, list[Choice]] = defaultdict(list)
    for choice in selection.every():
        by_name[choice.pin.name] += [choice] if choice.supply else []
    for choices in by_name.values():
        for fault, lacking in wheel_faults(choices, project, pythons_are_named=named):
            pin, advise = lacking[0].pin, partial(adviser.for_missing_wheel, lacking)
            fault = replace(fault, artifact=ids.get(pin.label, pin.label))
            yield _PinFault(fault, _dependency(pin), pin.registry, advise)
    omissions = map(services.registries.completed, project.installs[0].omissions)
    # One with no name has no Mac build at all, which `missing-artifact` reports.
    for omission in (each for each in omissions if each.name):
        pin = omission.parent
        fault = omission_fault(omission, ids.get(pin.label, pin.label), project)
        yield _PinFault(fault, _dependency(pin), "npm", partial(adviser.for_omission, omission))
    # A lock that serves some Python on a Mac is not made for other platforms only.
    for misfit in project.installs[0].misfits if all(i.misfits for i in project.installs) else ():
        whole = Dependency(project.path.name, "", misfit.location)
        dependency = _dependency(misfit.pin) if misfit.pin else whole
        fault = misfit_fault(misfit, dependency.label, project)
        registry = misfit.pin.registry if misfit.pin else ""
        yield _PinFault(
            fault, dependency, registry, partial(advice.for_misfit, misfit, project.kind)
        )


def _dependency(pin: Pin) -> Dependency:
    return Dependency(pin.name, pin.version or pin.allowed, pin.location, pin.brought_in_by)


def _listed(name: str, dependency: Dependency, registry: str) -> Artifact:
    return Artifact(
        id=name,
        name=name,
        sha256=None,
        format=_FORMATS.get(registry, "other"),
        project=dependency.name,
        version=dependency.version,
        dependency=dependency,
    )


def _artifact(choice: Choice, result: PackageResult | None, shelf: Shelf) -> Artifact:
    listed = _listed(choice.id, _dependency(choice.pin), choice.pin.registry)
    if result is None or choice.id in shelf.failures:
        return replace(
            listed, skipped=True, skip_reason=UNCHANGED if result is None else "not read"
        )
    digest = choice.file and choice.file.digest
    sha256 = digest.hex if digest and digest.algorithm == "sha256" else None
    described = result.artifact or replace(listed, sha256=sha256)
    return replace(described, name=choice.id, project=listed.project, dependency=listed.dependency)
