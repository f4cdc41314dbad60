"""Finds the artifacts in which the rules had no program to judge, so that none passes for that."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import CheckError
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.asset_name import stem_of
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.loadable import loadable_among, loadable_in, packed_among
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._rules.not_opened import unopened
from mac_artifact_check._rules.releases.hollow import OtherBuild, hollow
from mac_artifact_check._rules.releases.products import words

_MOST_COMPARED = 3


def hollow_faults(file: Opened, inputs: Intake, context: Context) -> Iterator[Fault[Any]]:
    package, ecosystem = file.package, ecosystem_of(file.package)
    files = package.files.values()
    if package.nested or loadable_among(files):
        return
    is_for_mac = _is_for_mac(package, apple_silicon=True)
    if package.not_checked and (packed_among(files) or not files):
        yield unopened(file.id, package.not_checked, is_for_mac=is_for_mac)
        return
    if not is_for_mac or packed_among(files):
        return
    contents = [each.name for each in files]
    others = list(_other_builds(package, inputs, context))
    if not others and not ecosystem.has_portable_code(package):
        yield hollow(file.id, contents, None, ReleaseDoubt.MAY_NEED_NO_CODE)
    # Linux's debug symbols are ELF files like its programs, so they prove nothing beside a dSYM.
    elif others and others[-1].code and not any(".dSYM/" in name for name in contents):
        may_work = ecosystem.may_do_without(package, others[-1].code)
        yield hollow(file.id, contents, others[-1], ReleaseDoubt.HAS_FALLBACK if may_work else None)


def _is_for_mac(package: Package, *, apple_silicon: bool) -> bool:
    targets = package.claims.targets
    return any(each.apple_silicon == apple_silicon and names_mac(each.platform) for each in targets)


def _other_builds(package: Package, inputs: Intake, context: Context) -> Iterator[OtherBuild]:
    """The same file for other platforms, up to the first that holds code.

    Where there is a build for Intel Macs it alone counts, since code may be needed only elsewhere.
    """
    twins = [each for each in inputs.files if _is_twin(each.package, package)]
    intel = [each for each in twins if _is_for_mac(each.package, apple_silicon=False)]
    for twin in (intel or twins)[:_MOST_COMPARED]:
        if (code := _code_in(twin, context)) is not None:
            yield OtherBuild(twin.package.origin.name, code)
            if code:
                return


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


def _code_in(twin: Opened, context: Context) -> Sequence[str] | None:
    """A file for another platform that cannot be read is no reason to stop this check."""
    with suppress(CheckError, OSError):
        origin = twin.package.origin
        if twin.fetch_later:
            origin = Origin(twin.fetch_later()[0].path, origin.name)
        return loadable_in(origin, context)
    return None
