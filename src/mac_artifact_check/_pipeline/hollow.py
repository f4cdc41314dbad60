"""Finds the artifacts in which the rules had no program to judge, so that none passes for that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import CheckError
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.loadable import (
    Holdings,
    has_scripts_or_static_libraries,
    holdings_in,
    holdings_of,
    is_code,
)
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._model import Holds, Report
from mac_artifact_check._pipeline.describe import describe
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._platforms import platform_in_title
from mac_artifact_check._rules.not_opened import unopened
from mac_artifact_check._rules.releases.hollow import OtherBuild, hollow, is_for_mac, twin_key
from mac_artifact_check._rules.releases.products import words

_MOST_COMPARED = 3


def hollow_faults(file: Opened, inputs: Intake, context: Context) -> Iterator[Fault[Any]]:
    """A `missing-artifact` or `not-opened` fault, if the file has no program that was judged."""
    package, ecosystem = file.package, ecosystem_of(file.package)
    if package.nested or any(map(is_code, package.files.values())):
        return
    packed = _own_holdings(package).packed
    contents = [each.name for each in package.files.values()]
    for_mac = _is_for_mac(package, apple_silicon=True)
    others = list(_other_builds(file, inputs, context)) if for_mac and contents else []
    other = others[-1] if others and others[-1].code else None
    # An archive that the other build has beside its programs is not where this one's are.
    if other and set(map(words, packed)) <= set(map(words, other.packed)):
        packed = []
    if package.not_checked and (packed or not contents):
        yield unopened(file.id, package.not_checked, is_for_mac=for_mac)
    elif other and packed:
        yield hollow(file.id, contents, other, ReleaseDoubt.CONTENTS_UNKNOWN)
    # Linux's debug symbols are ELF files like its programs, so they prove nothing beside a dSYM.
    elif other and not any(".dSYM/" in name for name in contents):
        may_work = ecosystem.may_do_without(package, other.code)
        yield hollow(file.id, contents, other, ReleaseDoubt.HAS_FALLBACK if may_work else None)
    elif for_mac and not (others or packed or ecosystem.has_portable_code(package)):
        yield hollow(file.id, contents, None, ReleaseDoubt.MAY_NEED_NO_CODE)


def with_holdings(report: Report, inputs: Intake, context: Context) -> Report:
    """Record what each file holds, so that a merge can compare it with other jobs' files."""
    files, seen, artifacts = {file.id: file for file in inputs.files}, set(), []
    for artifact in report.artifacts:
        file = files[artifact.id]
        holds: Holds | None = None
        if not artifact.skipped:
            holds = _holds_here(file.package) if file.readable else None
        elif artifact.targets and not file.fetch_later:
            # One file for each platform tells enough, and there may be one for every Python.
            key = (twin_key(artifact), artifact.targets[0].platform)
            held = None if key in seen else _holdings(file, context)
            seen.add(key)
            if held and (held.code or not held.packed):
                holds = "programs" if held.code else "nothing"
        artifacts.append(replace(artifact, holds=holds))
    return replace(report, artifacts=tuple(artifacts))


def _own_holdings(package: Package) -> Holdings:
    """What it holds. A bare file was read and is not an archive, whatever its name says."""
    held = holdings_of(package.files.values())
    return held._replace(packed=[]) if ecosystem_of(package).is_one_file else held


def _holds_here(package: Package) -> Holds | None:
    code, packed = _own_holdings(package)
    if code or package.nested:
        return "programs"
    is_unknown = packed or not package.files or any(".dSYM/" in path for path in package.files)
    if is_unknown or not _is_for_mac(package, apple_silicon=True):
        return None
    return "portable" if _is_of_use(package) else "nothing"


def _is_for_mac(package: Package, *, apple_silicon: bool) -> bool:
    """Whether it is the build for one kind of Mac, and not a parent that requires that build."""
    claims = package.claims
    required = (platform_in_title(each.name) for each in claims.requirements if not each.optional)
    is_parent = not claims.arm64 and any(each.names_apple_silicon for each in required)
    return is_for_mac(claims.targets, apple_silicon=apple_silicon) and not is_parent


def _other_builds(file: Opened, inputs: Intake, context: Context) -> Iterator[OtherBuild]:
    """The same file for other platforms, up to the first that holds code.

    Code may be needed only on other systems. So a build for Intel Macs that has none settles the
    matter, unless this file holds nothing else of use: then both Mac builds have failed.
    """
    package, key = file.package, twin_key(describe(file))
    for_others = (e for e in inputs.files if e.package.claims.targets and e.package.skip_reason)
    twins = [each for each in for_others if twin_key(describe(each)) == key]
    twins.sort(key=lambda each: not _is_for_mac(each.package, apple_silicon=False))
    for twin in twins[:_MOST_COMPARED]:
        held = _holdings(twin, context)
        if held is None or (held.packed and not held.code):
            continue
        yield OtherBuild(twin.package.origin.name, *held)
        if held.code or (_is_for_mac(twin.package, apple_silicon=False) and _is_of_use(package)):
            return


def _is_of_use(package: Package) -> bool:
    is_portable = ecosystem_of(package).has_portable_code(package)
    return is_portable or has_scripts_or_static_libraries(package)


def _holdings(twin: Opened, context: Context) -> Holdings | None:
    """What another platform's file holds, or None: one that cannot be read stops nothing."""
    with suppress(CheckError, OSError):
        origin = twin.package.origin
        for file in twin.fetch_later() if twin.fetch_later else [origin]:
            return holdings_in(Origin(file.path, origin.name), context.counting())
    return None
