"""Says which file, if any, an Apple Silicon Mac gets for a Python pin."""

from collections.abc import Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mac_artifact_check._locks.pins import LockedFile, Pin
from mac_artifact_check._locks.registries import Registries, UnusablePinError
from mac_artifact_check._macos.python import Python
from mac_artifact_check._sources.availability import Availability, ListedFile, Supply, availability
from mac_artifact_check._sources.wheel_choice import tags_of


def supply_of(pin: Pin, python: Python, registries: Registries) -> Availability:
    """It asks the index only if the lock names no files. Raises UnknownPackageError.

    Where no platform has a wheel for this Python, `platforms` holds the other wheels' whole tags.
    """
    try:
        if pin.files is None:
            files = _published(pin, registries)
        else:
            files = [ListedFile(file.name, Version(pin.version)) for file in pin.files]
        versions = SpecifierSet(f"=={pin.version}" if pin.version else pin.allowed)
    except ValueError:
        raise UnusablePinError("Its version is not one that pip can read.") from None
    found = availability(files, versions, python, registries.settings.gate().first)
    if found.supply not in (Supply.UNKNOWN, Supply.SOURCE_ONLY):
        return found
    own = [file.name for file in files if pin.version or file.version == found.version]
    wheels = [name for name in own if name.endswith(".whl")]
    found = found._replace(platforms=tuple(sorted({"-".join(tags_of(name)) for name in wheels})))
    # A mirror may lack files, but the installer takes none that the lock does not list.
    if pin.files and wheels == own and registries.settings.python:
        return found._replace(supply=Supply.NOTHING)
    return found


def file_named(name: str, pin: Pin, registries: Registries) -> LockedFile:
    """The file with the lock's hash for it, or with the index's where the lock has none."""
    if pin.files is not None:
        return next(file for file in pin.files if file.name == name)
    listed = registries.python_files(pin.name, pin.version)
    digest = next(each.digest for each in listed if each.listed.name == name)
    return LockedFile(name, digest if not pin.digests or digest in pin.digests else None)


def has_unlocked_wheel(pin: Pin, python: Python, registries: Registries) -> bool:
    """Whether the index has a wheel of this version for the Mac, which the lock leaves out."""
    files = [each.listed for each in registries.python_files(pin.name, pin.version)]
    supply = availability(
        files, SpecifierSet(f"=={pin.version}"), python, registries.settings.gate().first
    ).supply
    return supply is Supply.WHEEL


def _published(pin: Pin, registries: Registries) -> Sequence[ListedFile]:
    """The index's files. With hashes in a requirements file, pip takes only those that match."""
    files = registries.python_files(pin.name, pin.version)
    if not pin.digests:
        return [each.listed for each in files]
    algorithms = {digest.algorithm for digest in pin.digests}
    allowed = [
        each.listed
        for each in files
        if not each.digest or each.digest.algorithm not in algorithms or each.digest in pin.digests
    ]
    if files and not allowed:
        raise registries.mismatch(
            pin, "none of the registry's files has a hash that is listed for it"
        )
    return allowed
