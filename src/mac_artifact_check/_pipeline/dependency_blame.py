"""Joins the results beside the oldest and the newest requirements, and says whose fault each is."""

from collections.abc import Sequence
from posixpath import basename
from typing import Any, NamedTuple

from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._loaders.exports import Exports
from mac_artifact_check._pipeline.examine import Examination
from mac_artifact_check._rules.requirements.versions import Blame, blamed

Fetched = list[tuple[Requirement, Package]]


class FetchTrial(NamedTuple):
    """A package judged beside one version of each requirement that was fetched."""

    fetched: Fetched
    outcome: Examination
    untried: Sequence[str] = ()  # other requirements that may hold what is still missing


def unmet(result: Examination) -> list[Fault[Any]]:
    """The missing symbols and libraries, which another package might supply."""
    return [f for f in result.failing() if f.rule in ("missing-symbol", "unresolved-library")]


def combined_faults(alone: Examination, trials: Sequence[FetchTrial]) -> list[Fault[Any]]:
    """What both ends show alike is reported once."""
    everywhere = set.intersection(*(set(map(_kind, trial.outcome.faults)) for trial in trials))
    known = set(map(_kind, alone.faults))
    seen: set[object] = set()
    faults: list[Fault[Any]] = []
    for fetched, outcome, _ in trials:
        lacking = {fault for fault in unmet(outcome) if fetched and fault.awaits is None}
        for fault in outcome.faults:
            always = _kind(fault) in everywhere
            if (key := (_kind(fault), fault.paths, fault.symbols, fault.libraries)) in seen:
                continue
            seen.add(key)
            # A library that no version supplies may never have been the requirement's to supply.
            is_new_symbol = fault.rule == "missing-symbol" and _kind(fault) not in known
            suspect = fault in lacking and (not always or is_new_symbol)
            if suspect and (culprit := _culprit(fault, fetched, alone, trials)):
                need, package = culprit
                faults.append(blamed(Blame(fault, need, package.claims.version, always)))
            else:
                faults.append(fault)
    return faults


def _kind(fault: Fault[Any]) -> object:
    return fault.rule, fault.cause, fault.awaits is None


def _culprit(
    fault: Fault[Any], fetched: Fetched, alone: Examination, trials: Sequence[FetchTrial]
) -> tuple[Requirement, Package] | None:
    """The requirement that has what is missing at some version, or else was fetched for it."""
    every_version = [each for trial in trials for each in trial.fetched]
    names = [need.name for need, package in every_version if _has_it(package, fault)]
    same_files = (each for each in alone.faults if set(each.paths) & set(fault.paths))
    names += [name for each in same_files for name in each.awaits or ()]
    # A package that has no Mac code at any version was never the one to supply it.
    native = {n.name for n, p in every_version if any(file.macho for file in p.files.values())}
    by_name = {need.name: (need, package) for need, package in fetched if need.name in native}
    only_one = next(iter(by_name.values())) if len(by_name) == 1 else None
    return next((by_name[name] for name in names if name in by_name), only_one)


def _has_it(package: Package, fault: Fault[Any]) -> bool:
    """Whether it holds the library that the fault is about, or exports its first symbol."""
    libraries = {basename(name) for name in (*fault.libraries, *fault.chain[-1:])}
    exports = Exports()
    return any(
        basename(file.path) in libraries or any(exports.find(file, s) for s in fault.symbols[:1])
        for file in package.files.values()
        if file.arm64
    )
