"""Reads poetry.lock as `poetry install` does: every group that is not optional, and no extras."""

import re
from collections.abc import Iterator
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import (
    ADDRESS,
    FOLDER,
    GIT,
    Install,
    LockedFile,
    Pin,
    Unfollowed,
)
from mac_artifact_check._locks.readers.addresses import host_of
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._project import Location
from mac_artifact_check._sources.download import Digest

_Table = dict[str, Any]
_SOURCES = {"git": GIT, "url": ADDRESS, "directory": FOLDER, "file": FOLDER}


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.toml()
    metadata, tables = document["metadata"], lock.tables(document, "package")
    for package, _ in tables:
        package.setdefault("files", metadata.get("files", {}).get(package["name"]))  # Poetry 1.2
    allowed = metadata.get("python-versions", "*")
    ranges = _ranges(allowed)
    pythons = audience.pythons(ranges[0] if len(ranges) == 1 else "")
    return [
        _PoetryInstall(audience, python).select(tables)
        for python in [each for each in pythons if _allows(allowed, each)] or pythons
    ]


def _ranges(constraint: str) -> list[str]:
    """Poetry's constraint on Python as standard ranges, of which any one may hold."""

    def standard(part: str) -> str:
        part = re.sub(r"\^\s*(\d)([\d.]*)", lambda m: f">={m[1]}{m[2]},<{int(m[1]) + 1}", part)
        part = re.sub(r"~\s*(\d+\.\d+)([\d.]*)", r">=\1\2,==\1.*", part.strip())
        part = re.sub(r"^(\d+\.\d+)(?:\.[\d*]+)?$", r"==\1.*", part)
        return "" if part == "*" else re.sub(r"(?<=[\d*])\s+(?=[<>!=])", ",", part)

    return [standard(part) for part in re.split(r"\|\|?", constraint)]


def _allows(constraint: str, python: Python) -> bool:
    return any(map(python.meets, _ranges(constraint)))


class _PoetryInstall:
    def __init__(self, audience: Audience, python: Python) -> None:
        self._audience, self._python = audience, python
        self._poetry = audience.pyproject.get("tool", {}).get("poetry", {})
        groups = self._poetry.get("group", {})
        self._optional_groups = {name for name, group in groups.items() if group.get("optional")}

    def select(self, tables: list[tuple[_Table, Location]]) -> Install:
        oldest_first = sorted(tables, key=lambda table: Version(table[0]["version"]))
        chosen = {_name(p): (p, location) for p, location in oldest_first if self._wants(p)}
        needs = {
            name: tuple(self._applying(package.get("dependencies", {})))
            for name, (package, _) in chosen.items()
        }
        needed = {canonicalize_name(n) for p, _ in tables for n in p.get("dependencies", {})}
        direct = list(self._direct()) or [name for name in chosen if name not in needed]
        reached = reach_by_name(needs, direct)
        pins, unfollowed = [], []
        for name, (package, location) in chosen.items():
            # Before Poetry 2, markers stood only on the dependencies that lead to a package.
            if "groups" not in package and name not in reached:
                continue
            if source := _SOURCES.get(package.get("source", {}).get("type")):
                unfollowed.append(Unfollowed(name, source))
            else:
                pins.append(_pin(package, location, reached.get(name, ()), needs[name]))
        left_out = [f"the group {name}" for name in sorted(self._optional_groups)]
        return Install(pins, self._python, unfollowed=unfollowed, left_out=left_out)

    def _wants(self, package: _Table) -> bool:
        if package.get("optional") or not _allows(
            package.get("python-versions", "*"), self._python
        ):
            return False
        markers = package.get("markers")
        return any(
            self._applies(markers.get(group) if isinstance(markers, dict) else markers)
            for group in package.get("groups", ["main"])
            if group not in self._optional_groups
        )

    def _applies(self, marker: object) -> bool:
        return self._audience.applies(marker, self._python)

    def _applying(self, dependencies: _Table) -> Iterator[str]:
        """The names in a table of dependencies that apply to this Mac."""
        for name, value in dependencies.items():
            cases = value if isinstance(value, list) else [value]
            if any(not isinstance(case, dict) or self._case_applies(case) for case in cases):
                yield canonicalize_name(name)

    def _case_applies(self, case: _Table) -> bool:
        # A dependency of an extra is in the lock only if something asked for that extra.
        marker = re.sub(r'extra == "[^"]*"', 'extra == ""', case.get("markers", ""))
        platform = case.get("platform") and f'sys_platform == "{case["platform"]}"'
        fits_python = _allows(case.get("python", "*"), self._python)
        return fits_python and self._applies(marker) and self._applies(platform)

    def _direct(self) -> Iterator[str]:
        pyproject, groups = self._audience.pyproject, self._poetry.get("group", {})
        lines = list(pyproject.get("project", {}).get("dependencies", []))
        for name, group in pyproject.get("dependency-groups", {}).items():
            lines += group if name not in self._optional_groups else []
        for requirement in (Requirement(line) for line in lines if isinstance(line, str)):
            if self._applies(requirement.marker):
                yield canonicalize_name(requirement.name)
        for table in (self._poetry, *(g for g in groups.values() if not g.get("optional"))):
            for key in ("dependencies", "dev-dependencies"):
                yield from self._applying(table.get(key, {}))


def _name(package: _Table) -> str:
    return canonicalize_name(package["name"])


def _pin(
    package: _Table, location: Location, brought_in_by: tuple[str, ...], needs: tuple[str, ...]
) -> Pin:
    files = [LockedFile(f["file"], Digest.parse(f.get("hash"))) for f in package["files"] or ()]
    return Pin(
        registry="pypi",
        name=_name(package),
        version=package["version"],
        location=location,
        brought_in_by=brought_in_by,
        needs=needs,
        files=tuple(files) or None,
        index=host_of(package.get("source", {}).get("url")),
    )
