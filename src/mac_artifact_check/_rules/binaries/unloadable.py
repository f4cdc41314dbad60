"""Finds the files that would be opened and are not arm64 macOS code."""

from collections.abc import Callable, Iterator, Sequence

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.files import MaybeUnused
from mac_artifact_check._faults import Route
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import Role, Usage
from mac_artifact_check._rules.core.inspection import Inspection


def unloadable_files(
    inspection: Inspection, wanted: Callable[[File], bool]
) -> Iterator[tuple[File, tuple[Route, ...]]]:
    """Each such file that `wanted` picks, with the routes to it."""
    files = [file for file in inspection.prediction.files if not runs_on_mac(file)]
    claim_is_empty = _claims_arm64_and_has_none(inspection, files)
    blamed: set[str] = set()
    if claim_is_empty and all(inspection.file_usage(file) <= Usage.OPTIONAL for file in files):
        # No excuse holds for a package that has nothing else, so blame the nearest thing.
        blamed = {file.path for file in [file for file in files if file.macho] or files}
    for file in filter(wanted, files):
        routes = inspection.routes(file)
        if file.path in blamed:
            routes = tuple(Route(route.opened) for route in routes)
        elif not claim_is_empty and (
            doubt := extra_doubt(inspection, file, inspection.file_usage(file))
        ):
            routes = tuple(Route(opened, (*doubts, doubt)) for opened, doubts in routes)
        yield file, routes


def _claims_arm64_and_has_none(inspection: Inspection, unloadable: Sequence[File]) -> bool:
    package = inspection.package
    return package.claims.arm64 and not (
        any(map(runs_on_mac, package.files.values()))
        or any(map(runs_on_mac, inspection.prediction.files))
        or any(file.macho and file.macho.damage for file in unloadable)
        or any(runs_on_mac(file) for jar in package.nested for file in jar.files.values())
    )


def extra_doubt(inspection: Inspection, file: File, usage: Usage) -> Doubt | None:
    """A package for several platforms may carry parts that only the others use."""
    claims, prediction = inspection.package.claims, inspection.prediction
    loads = prediction.loads_of(file)
    if usage is Usage.CERTAIN or any(runs_on_mac(load.entry.file) for load in loads):
        return None
    if usage is Usage.UNMENTIONED and not (file.macho and claims.arm64):
        return MaybeUnused.UNMENTIONED
    if not claims.arm64:
        is_program = all(load.entry.role is Role.EXECUTABLE for load in loads)
        has_rival = is_program and any(map(runs_on_mac, prediction.files))
        return MaybeUnused.ONE_OF_SEVERAL if has_rival else None
    named_library = usage is Usage.NAMED and all(x.entry.role is Role.LIBRARY for x in loads)
    is_extra = claims.universal and prediction.core_loads and not named_library
    return MaybeUnused.INTEL_EXTRA if is_extra else None
