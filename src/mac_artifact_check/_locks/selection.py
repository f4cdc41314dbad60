"""Chooses the file that each of a project's Macs gets for each pin, and which of them to open."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import NamedTuple

from mac_artifact_check._errors import CheckError
from mac_artifact_check._locks.graph import reach
from mac_artifact_check._locks.pins import LockedFile, Pin
from mac_artifact_check._locks.project import Project
from mac_artifact_check._locks.registries import Registries
from mac_artifact_check._locks.supply import file_named, supply_of
from mac_artifact_check._macos.python import Python
from mac_artifact_check._sources.availability import Availability, Supply
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.download import Digest

_HAS_WHEEL = (Supply.WHEEL, Supply.OLDER_WHEEL, Supply.NEWER_MACOS)


class Choice(NamedTuple):
    """What one Python's Mac gets for one pin."""

    pin: Pin
    python: Python | None
    file: LockedFile | None = None  # None if there is nothing to open
    supply: Availability | None = None  # for a Python package that is not already installed
    failure: CheckError | None = None  # why its supply is not known

    @property
    def id(self) -> str:
        """Its artifact's id in the report. Two npm or Maven packages may share a file name."""
        if self.file and (self.pin.registry in ("pypi", "conda") or not self.pin.location.line):
            return self.file.name
        return f"{self.pin.label} {self.pin.classifier}".strip()

    @property
    def digests(self) -> tuple[Digest, ...]:
        """The hashes that its file may have, if they are known before it is downloaded."""
        return (self.file.digest,) if self.file and self.file.digest else self.pin.digests


class Selection(NamedTuple):
    project: Project
    choices: Mapping[Python | None, Sequence[Choice]]  # the best served Python comes first

    def every(self) -> Iterator[Choice]:
        return (choice for choices in self.choices.values() for choice in choices)

    def only(self, keeps: Callable[[Pin, str], bool]) -> "Selection":
        """Without the packages that `keeps` refuses, given each one's pin and any file's name."""
        choices = {
            python: [
                each for each in listed if keeps(each.pin, each.file.name if each.file else "")
            ]
            for python, listed in self.choices.items()
        }
        installs = [
            install._replace(
                omissions=[each for each in install.omissions if keeps(each.parent, "")],
                misfits=[each for each in install.misfits if not each.pin or keeps(each.pin, "")],
            )
            for install in self.project.installs
        ]
        return Selection(self.project._replace(installs=installs), choices)

    def best_served(self) -> list[Python | None]:
        """The Pythons that lack the fewest files, the likeliest first."""
        least = min(map(_shortfall, self.choices.values()))
        return [python for python, choices in self.choices.items() if _shortfall(choices) == least]

    def to_open(self, *, every_build: bool) -> list[Choice]:
        """One file for each locked version, or with `every_build` one for each Python."""
        chosen: dict[object, Choice] = {}
        for choice in sorted(self.every(), key=lambda each: each.pin.optional):
            pin = choice.pin
            if choice.file:
                is_one_of_several = pin.registry == "pypi" and not every_build
                chosen.setdefault(pin.label if is_one_of_several else choice.id, choice)
        return list(chosen.values())

    def relatives(self, choice: Choice, requires: Sequence[str]) -> list[Choice]:
        """What it depends on, however indirectly, and what depends on it directly.

        `requires` is from its own metadata, for a lock that records no dependencies.
        """
        pin, others = choice.pin, [each for each in self.choices[choice.python] if each.file]
        by_name = defaultdict(list)
        for each in others:
            for name in {each.pin.name, each.pin.label}:
                by_name[name].append(each)

        def needed_by(name: str) -> Iterator[str]:
            for each in by_name.get(name, ()):
                yield from each.pin.needs or ()

        below = reach([(name, "") for name in pin.needs or requires], needed_by)
        group = pin.name.partition(":")[0] + ":"  # a Maven library's parts share a group
        return [
            each
            for each in others
            if each.pin.name != pin.name
            and (
                not below.keys().isdisjoint((each.pin.name, each.pin.label))
                or not {pin.name, pin.label}.isdisjoint(each.pin.needs or ())
                or each.pin.name.startswith(group)
            )
        ]


def select(project: Project, registries: Registries, threads: Executor) -> Selection:
    def choose(pin: Pin, python: Python | None) -> Choice:
        if pin in project.installed:
            return Choice(pin, python, LockedFile(pin.folder or pin.label))
        if pin.registry != "pypi" or python is None:
            return Choice(pin, python, pin.files[0] if pin.files else LockedFile(file_name_of(pin)))
        try:
            supply = supply_of(pin, python, registries)
        except CheckError as failure:
            return Choice(pin, python, failure=failure)
        file = file_named(supply.file, pin, registries) if supply.supply in _HAS_WHEEL else None
        return Choice(pin, python, file, supply)

    choices = {
        install.python: list(
            threads.map(choose, install.pins, [install.python] * len(install.pins))
        )
        for install in project.installs
    }
    best_first = sorted(choices, key=lambda python: _shortfall(choices[python]))
    return Selection(project, {python: choices[python] for python in best_first})


def _shortfall(choices: Sequence[Choice]) -> tuple[int, int, int]:
    """Count the pins with no file for any platform, with none for a Mac, and with no Mac wheel."""
    supplies = [choice.supply for choice in choices if choice.supply]
    lacking = [each for each in supplies if each.supply not in (Supply.WHEEL, Supply.OLDER_WHEEL)]
    nowhere = sum(each.supply is Supply.UNKNOWN for each in lacking)
    return nowhere, sum(not each.has_source for each in lacking), len(lacking)


def file_name_of(pin: Pin) -> str:
    """The name that the registry's file will have, for a lock that gives none."""
    if pin.registry == "maven":
        parts = (pin.name.rpartition(":")[2], pin.version, pin.classifier)
        return safe_name("-".join(filter(None, parts)) + ".jar")
    suffix = ".tgz" if pin.registry == "npm" else ""
    return safe_name(f"{pin.name.lstrip('@').replace('/', '-')}-{pin.version}{suffix}")
