"""Finds the artifacts in which the rules had no program to judge, so that none passes for that."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import CheckError
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.asset_name import stem_of
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.loadable import (
    Holdings,
    has_scripts_or_static_libraries,
    holdings_in,
    holdings_of,
)
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._rules.not_opened import unopened
from mac_artifact_check._rules.releases.hollow import OtherBuild, hollow
from mac_artifact_check._rules.releases.products import words

_MOST_COMPARED = 3


def hollow_faults(file: Opened, inputs: Intake, context: Context) -> Iterator[Fault[Any]]:
    package, ecosystem = file.package, ecosystem_of(file.package)
    code, packed = holdings_of(package.files.values())
    if code or package.nested:
        return
    contents = [each.name for each in package.files.values()]
    is_for_mac = _is_for_mac(package, apple_silicon=True)
    others = list(_other_builds(package, inputs, context)) if is_for_mac and contents else []
    other = others[-1] if others and others[-1].code else None
    # An archive that the other build has beside its programs is not where this one's are.
    if other and set(map(words, packed)) <= set(map(words, other.packed)):
        packed = []
    if package.not_checked and (packed or not contents):
        yield unopened(file.id, package.not_checked, is_for_mac=is_for_mac)
    elif other and packed:
        yield hollow(file.id, contents, other, ReleaseDoubt.CONTENTS_UNKNOWN)
    # Linux's debug symbols are ELF files like its programs, so they prove nothing beside a dSYM.
    elif other and not any(".dSYM/" in name for name in contents):
        may_work = ecosystem.may_do_without(package, other.code)
        yield hollow(file.id, contents, other, ReleaseDoubt.HAS_FALLBACK if may_work else None)
    elif is_for_mac and not (others or packed or ecosystem.has_portable_code(package)):
        yield hollow(file.id, contents, None, ReleaseDoubt.MAY_NEED_NO_CODE)


def _is_for_mac(package: Package, *, apple_silicon: bool) -> bool:
    targets = package.claims.targets
    return any(each.apple_silicon == apple_silicon and names_mac(each.platform) for each in targets)


def _other_builds(package: Package, inputs: Intake, context: Context) -> Iterator[OtherBuild]:
    """The same file for other platforms, up to the first that holds code.

    Code may be needed only on other systems. So a build for Intel Macs that has none settles the
    matter, unless this file holds nothing else of use: then both Mac builds have failed.
    """
    twins = [each for each in inputs.files if _is_twin(each.package, package)]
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


def _is_twin(other: Package, package: Package) -> bool:
    ours, theirs = package.claims, other.claims
    ecosystem = ecosystem_of(package)
    if not (theirs.targets and other.skip_reason and theirs.version == ours.version):
        return False
    if ecosystem_of(other).family != ecosystem.family:
        return False
    if ecosystem.installer_picks_build:
        return theirs.project == ours.project
    return words(stem_of(other.origin.name)) == words(stem_of(package.origin.name))


def _holdings(twin: Opened, context: Context) -> Holdings | None:
    """A file for another platform that cannot be read is no reason to stop this check."""
    with suppress(CheckError, OSError):
        origin = twin.package.origin
        for file in twin.fetch_later() if twin.fetch_later else [origin]:
            return holdings_in(Origin(file.path, origin.name), context.counting())
    return None
