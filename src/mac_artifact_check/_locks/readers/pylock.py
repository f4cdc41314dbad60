"""Reads pylock.toml, with its default groups and no extras.

`Pylock.select` stops at the first package that has no file, so the markers are evaluated here.
"""

from packaging.pylock import Package, PackageSdist, PackageWheel, Pylock, PylockValidationError

from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import (
    ADDRESS,
    FOLDER,
    GIT,
    Install,
    LockedFile,
    Misfit,
    Pin,
    Unfollowed,
)
from mac_artifact_check._locks.readers.addresses import host_of, is_project_itself, python_index_of
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._project import Location
from mac_artifact_check._sources.download import Digest


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.toml()
    try:
        pylock = Pylock.from_dict(document)
    except PylockValidationError as failure:
        raise ValueError(failure) from None
    locations = [location for _, location in lock.tables(document, "packages")]
    defaults = frozenset(pylock.default_groups or ())
    left_out = [f"the group {g}" for g in pylock.dependency_groups or () if g not in defaults]

    def install(python: Python) -> Install:
        supported = tuple(map(str, pylock.environments or ()))
        if supported and not any(audience.applies(marker, python) for marker in supported):
            return Install(python=python, misfits=[Misfit(lock.first("^environments"), supported)])
        mac = {**python.markers(audience.macos), "dependency_groups": defaults}
        chosen = [
            (package, location)
            for package, location in zip(pylock.packages, locations, strict=True)
            if not package.marker or package.marker.evaluate(mac, "lock_file")  # type: ignore[arg-type]
        ]
        needs = {str(package.name): _needs(package) or () for package, _ in chosen}
        reached = reach_by_name(needs) if any(needs.values()) else {}
        pins = [_pin(p, at, reached.get(p.name, ())) for p, at in chosen if not p.is_direct]
        others = (p for p, _ in chosen if not (p.directory and is_project_itself(p.directory.path)))
        unfollowed = [Unfollowed(p.name, _source(p)) for p in others if p.is_direct]
        return Install(pins, python, unfollowed=unfollowed, left_out=left_out)

    return list(map(install, audience.pythons(str(pylock.requires_python or ""))))


def _needs(package: Package) -> tuple[str, ...] | None:
    if package.dependencies is None:
        return None
    return tuple(each["name"] for each in package.dependencies if "name" in each)


def _source(package: Package) -> str:
    return GIT if package.vcs else ADDRESS if package.archive and package.archive.url else FOLDER


def _pin(package: Package, location: Location, brought_in_by: tuple[str, ...]) -> Pin:
    files: list[PackageWheel | PackageSdist] = [
        *(package.wheels or ()),
        *filter(None, [package.sdist]),
    ]
    in_name = files[0].filename.removesuffix(".tar.gz").split("-")[1 if package.wheels else -1]
    return Pin(
        registry="pypi",
        name=package.name,
        version=str(package.version or in_name),
        location=location,
        brought_in_by=brought_in_by,
        needs=_needs(package),
        files=tuple(LockedFile(file.filename, Digest.best(file.hashes)) for file in files),
        index=host_of(package.index) or python_index_of(files[0].url),
    )
