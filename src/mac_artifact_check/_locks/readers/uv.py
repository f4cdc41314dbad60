"""Reads uv.lock as `uv sync` does: every workspace member with its default groups, and no extras.

`uv export` cannot do this job. It needs the workspace's other files, which a base branch's lock
comes without, and it drops the line and the dependent of each package.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach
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
from mac_artifact_check._locks.readers.addresses import file_name, host_of, is_project_itself
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._sources.download import Digest

_Table = dict[str, Any]
_Node = tuple[int, str]  # a package's position in the lock, and one of its extras or ""
_CONFLICT_TEST = re.compile(r"""(\bextra [=!]= )['"]([^'"]*)['"]""")


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.toml()
    if document["version"] != 1:
        raise UnreadableError("only version 1 of uv.lock can be read")
    graph = _UvGraph(lock, document, audience)
    return [graph.install(python) for python in audience.pythons(document["requires-python"])]


class _UvGraph:
    def __init__(self, lock: LockText, document: _Table, audience: Audience) -> None:
        self._lock, self._document, self._audience = lock, document, audience
        self._tables = lock.tables(document, "package")
        self._manifest = document.get("manifest", {})
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for index, (package, _) in enumerate(self._tables):
            self._by_name[package["name"]].append(index)
        self._members = [package for package, _ in self._tables if self._is_member(package)]
        self._groups = (
            audience.pyproject.get("tool", {}).get("uv", {}).get("default-groups", ["dev"])
        )
        self._sides: set[str] = set()  # those of the lock's `conflicts` that are being installed

    def install(self, python: Python) -> Install:
        supported = self._document.get("supported-markers", [])
        if not self._any_applies(supported, python):
            where = self._lock.first("^supported-markers")
            return Install(python=python, misfits=[Misfit(where, tuple(supported))])
        declared = {edge["name"]: where for edge, where in reversed([*self._direct_edges()])}
        pins, unfollowed = [], []
        for (index, extra), names in self._reached(python).items():
            package = self._tables[index][0]
            if extra or self._is_member(package):
                continue
            if "registry" in package["source"]:
                pins.append(self._pin(index, names, declared.get(package["name"], ())))
            else:
                source = package["source"]
                kind = GIT if "git" in source else ADDRESS if "url" in source else FOLDER
                unfollowed.append(Unfollowed(package["name"], kind))
        unfollowed += [
            Unfollowed(member["name"], FOLDER) for member in self._members if not _is_root(member)
        ]
        left_out = [f"the group {name}" for name, *_ in self._all_groups() if not self._wants(name)]
        return Install(pins, python, unfollowed=unfollowed, left_out=left_out)

    def _reached(self, python: Python) -> dict[_Node, tuple[str, ...]]:
        """An extra that is reached may be one side of a conflict, which opens further edges."""
        self._sides = set()
        self._take_sides(())
        while True:
            direct = (
                (node, edge["name"])
                for edge, _ in self._direct_edges()
                for node in self._targets(edge, python)
            )
            reached = reach(direct, lambda node: self._dependencies(node, python))
            if not self._take_sides({(self._tables[i][0]["name"], extra) for i, extra in reached}):
                return reached

    def _take_sides(self, extras: Collection[tuple[str, str]]) -> bool:
        """Choose the side of each conflict that is installed. Returns whether any is new.

        Never two: uv writes `extra == 'a' and extra == 'b'` into markers to mean "false".
        """
        before = len(self._sides)
        conflicts = self._document.get("conflicts", [])
        rivals = [set(map(_marker_name, conflict)) for conflict in conflicts]
        for side in (side for conflict in conflicts for side in conflict):
            if "extra" in side:
                is_wanted = (side["package"], side["extra"]) in extras
            else:
                is_wanted = "group" not in side or self._wants(side["group"])
            name = _marker_name(side)
            if is_wanted and not any(name in each and each & self._sides for each in rivals):
                self._sides.add(name)
        return len(self._sides) > before

    def _applies(self, marker: str | None, python: Python) -> bool:
        """Markers are evaluated with an empty `extra`, so a chosen side is spelled as that."""
        marker = _CONFLICT_TEST.sub(
            lambda test: f"{test[1]}''" if test[2] in self._sides else test[0], marker or ""
        )
        return self._audience.applies(marker, python)

    def _is_member(self, package: _Table) -> bool:
        return _is_root(package) or package["name"] in self._manifest.get("members", ())

    def _all_groups(self) -> Iterator[tuple[str, list[_Table], tuple[str, ...]]]:
        for name, edges in self._manifest.get("dependency-groups", {}).items():
            yield name, edges, ("--group", name)
        for member in self._members:
            for name, edges in member.get("dev-dependencies", {}).items():
                yield name, edges, (*_selecting(member), "--group", name)

    def _wants(self, group: str) -> bool:
        return self._groups == "all" or group in self._groups

    def _direct_edges(self) -> Iterator[tuple[_Table, tuple[str, ...]]]:
        """Each with the options that make `uv add` change it where it is declared."""
        script = ("--script", self._lock.path.as_posix().removesuffix(".lock"))
        yield from ((edge, script) for edge in self._manifest.get("requirements", []))
        for member in self._members:
            yield from ((edge, _selecting(member)) for edge in member.get("dependencies", []))
        for name, edges, options in self._all_groups():
            yield from ((edge, options) for edge in edges if self._wants(name))
        if not (self._members or self._manifest):
            yield from ((package, ()) for package, _ in self._tables)

    def _dependencies(self, node: _Node, python: Python) -> Iterator[_Node]:
        package, extra = self._tables[node[0]][0], node[1]
        edges = package.get("dependencies", [])
        for edge in package.get("optional-dependencies", {}).get(extra, []) if extra else edges:
            yield from self._targets(edge, python)

    def _targets(self, edge: _Table, python: Python) -> Iterator[_Node]:
        if not self._applies(edge.get("marker"), python):
            return
        candidates = self._by_name[edge["name"]]
        for index in candidates:
            package = self._tables[index][0]
            if "source" in edge:
                fits = all(package.get(key) == edge.get(key) for key in ("version", "source"))
            else:  # the manifest's entries do not say which of several versions they mean
                markers = package.get("resolution-markers", [])
                fits = len(candidates) == 1 or self._any_applies(markers, python)
            extras = ["", *edge.get("extra", []), *edge.get("extras", [])]
            yield from ((index, extra) for extra in extras if fits)

    def _any_applies(self, markers: list[str], python: Python) -> bool:
        return not markers or any(self._applies(each, python) for each in markers)

    def _pin(self, index: int, brought_in_by: tuple[str, ...], declared_in: tuple[str, ...]) -> Pin:
        package, location = self._tables[index]
        files = [*package.get("wheels", []), *filter(None, [package.get("sdist")])]
        edges = [
            package.get("dependencies", []),
            *package.get("optional-dependencies", {}).values(),
        ]
        return Pin(
            registry="pypi",
            name=package["name"],
            version=package["version"],
            location=location,
            brought_in_by=brought_in_by,
            needs=tuple(edge["name"] for group in edges for edge in group),
            files=tuple(
                LockedFile(file_name(f.get("url") or f["path"]), Digest.parse(f.get("hash")))
                for f in files
            ),
            index=host_of(package["source"]["registry"]),
            declared_in=tuple(map(str, declared_in)),
        )


def _is_root(package: _Table) -> bool:
    return any(is_project_itself(package["source"].get(key)) for key in ("editable", "virtual"))


def _selecting(member: _Table) -> tuple[str, ...]:
    return () if _is_root(member) else ("--package", member["name"])


def _marker_name(side: _Table) -> str:
    """How markers name one side of a conflict, such as `group-3-app-dev`."""
    package = f"{len(side['package'])}-{side['package']}"
    kind = next((key for key in ("extra", "group") if key in side), None)
    return f"{kind}-{package}-{side[kind]}" if kind else f"project-{package}"
