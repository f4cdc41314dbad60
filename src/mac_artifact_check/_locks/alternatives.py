"""Looks for the nearest version of a package that works, with few downloads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mac_artifact_check._locks.pins import LockedFile
from mac_artifact_check._locks.registries import Registries
from mac_artifact_check._locks.selection import Choice, file_name_of
from mac_artifact_check._sources.availability import allowed_files, best_wheel

_TRIES = 6


def neighbours(
    choices: Sequence[Choice], registries: Registries
) -> tuple[list[Choice], list[Choice]]:
    """The package's newer and older versions that these Macs could install, the nearest first."""
    first = choices[0]
    pin = replace(first.pin, files=None, digests=())
    if pin.registry == "pypi":
        return _python_neighbours(choices, registries)
    versions = registries.versions(pin) if pin.registry != "conda" else []
    if pin.version not in versions:
        return [], []
    pins = [replace(pin, version=version) for version in versions]
    found = [Choice(each, first.python, LockedFile(file_name_of(each))) for each in pins]
    position = versions.index(pin.version)
    return found[position + 1 :], found[:position][::-1]


def _python_neighbours(
    choices: Sequence[Choice], registries: Registries
) -> tuple[list[Choice], list[Choice]]:
    first, macos = choices[0], registries.settings.gate().first
    current = first.supply.version if first.supply else None
    current = current or Version(first.pin.version)
    listed = [each.listed for each in registries.python_files(first.pin.name, "")]
    newer: list[Choice] = []
    older: list[Choice] = []
    for version, group in groupby(allowed_files(listed, SpecifierSet()), lambda f: f.version):
        files = list(group)
        wheels = [best_wheel(files, each.python, macos) for each in choices if each.python]
        if wheels and wheels[0] and all(wheels) and version != current:
            pin = replace(first.pin, version=str(version), files=None, digests=())
            choice = Choice(pin, first.python, LockedFile(wheels[0].name))
            (newer if version > current else older).append(choice)
    return newer, older[::-1]


def nearest(
    newer: Sequence[Choice], older: Sequence[Choice], works: Callable[[Choice], bool]
) -> Choice | None:
    """The next version up or down, or else the first newer one that a bisection finds to work."""
    tries = _TRIES
    for choice in (*newer[:1], *older[:1]):
        tries -= 1
        if works(choice):
            return choice
    if len(newer) < 2 or not works(newer[-1]):
        return next(filter(works, older[1:tries]), None)
    broken, working = 0, len(newer) - 1
    for _ in range(tries - 1):
        middle = (broken + working) // 2
        if middle > broken:
            broken, working = (broken, middle) if works(newer[middle]) else (middle, working)
    return newer[working]
