"""Reads uv.lock as `uv sync` does: every workspace member with its default groups, and no extras.

`uv export` cannot do this job. It needs the workspace's other files, which a base branch's lock
comes without, and it drops the line and the dependent of each package.
"""

from collections import defaultdict
from collections.abc import Iterator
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
from mac_artifact_check._locks.readers.addresses import file_name, host_of
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._sources.download import Digest

_Table = dict[str, Any]
_Node = tuple[int, str]  # a package's position in the lock, and one of its extras or ""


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

    def install(self, python: Python) -> Install:
        supported = self._document.get("supported-markers", [])
        if not self._any_applies(supported, python):
            where = self._lock.first("^supported-markers")
            return Install(python=python, misfits=[Misfit(where, tuple(supported))])
        direct = (
            (node, edge["name"])
            for edge in self._direct_edges()
            for node in self._targets(edge, python)
        )
        reached = reach(direct, lambda node: self._dependencies(node, python))
        pins, unfollowed = [], []
        for (index, extra), names in reached.items():
            package = self._tables[index][0]
            if extra or self._is_member(package):
                continue
            if "registry" in package["source"]:
                pins.append(self._pin(index, names))
            else:
                source = package["source"]
                kind = GIT if "git" in source else ADDRESS if "url" in source else FOLDER
                unfollowed.append(Unfollowed(package["name"], kind))
        unfollowed += [Unfollowed(member["name"], FOLDER) for member in self._members]
        left_out = [f"the group {name}" for name, _ in self._all_groups() if not self._wants(name)]
        return Install(pins, python, unfollowed=unfollowed, left_out=left_out)

    def _is_member(self, package: _Table) -> bool:
        source = package["source"]
        is_root = "." in (source.get("editable"), source.get("virtual"))
        return is_root or package["name"] in self._manifest.get("members", ())

    def _all_groups(self) -> Iterator[tuple[str, list[_Table]]]:
        yield from self._manifest.get("dependency-groups", {}).items()
        for member in self._members:
            yield from member.get("dev-dependencies", {}).items()

    def _wants(self, group: str) -> bool:
        return self._groups == "all" or group in self._groups

    def _direct_edges(self) -> Iterator[_Table]:
        yield from self._manifest.get("requirements", [])  # a script's lock
        for member in self._members:
            yield from member.get("dependencies", [])
        for name, edges in self._all_groups():
            yield from edges if self._wants(name) else ()
        if not (self._members or self._manifest):
            yield from (package for package, _ in self._tables)

    def _dependencies(self, node: _Node, python: Python) -> Iterator[_Node]:
        package, extra = self._tables[node[0]][0], node[1]
        edges = package.get("dependencies", [])
        for edge in package.get("optional-dependencies", {}).get(extra, []) if extra else edges:
            yield from self._targets(edge, python)

    def _targets(self, edge: _Table, python: Python) -> Iterator[_Node]:
        if not self._audience.applies(edge.get("marker"), python):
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
        return not markers or any(self._audience.applies(each, python) for each in markers)

    def _pin(self, index: int, brought_in_by: tuple[str, ...]) -> Pin:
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
        )
