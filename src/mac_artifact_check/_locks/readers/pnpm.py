"""Reads pnpm-lock.yaml, from version 5 to version 9."""

import re
from collections.abc import Container, Iterator
from typing import Any

from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.pins import FOLDER, GIT, Install, Pin, Unfollowed
from mac_artifact_check._locks.readers import node
from mac_artifact_check._locks.readers.addresses import host_of, source_of
from mac_artifact_check._locks.readers.node import NodeEdge, NodeEntry
from mac_artifact_check._locks.text import LockText

_Fields = dict[str, Any]
# `name@1.0(peer@2)` since version 9, `/name@1.0(peer@2)` in 6, and `/name/1.0_peer@2` in 5.
_KEY = re.compile(r"/?((?:@[^/]+/)?[^@/]+)[@/]([^(_]*)")


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.yaml()
    packages = document.get("packages") or {}
    snapshots = document.get("snapshots") or packages
    lines = lock.locations(r"^  ['\"]?([^\s'\"]+?)['\"]?:(?: \{\})?[ \t]*$")
    entries = {}
    for key, snapshot in snapshots.items():
        listed = key if key in packages else key.partition("(")[0]
        fields, parts = packages[listed], _KEY.match(key)
        name = fields.get("name") or (parts[1] if parts else key)
        pin = Pin(
            registry="npm",
            name=name,
            version=fields.get("version") or (parts[2] if parts else ""),
            location=lines.get(listed, lock.at(1)),
            digests=node.digests_in(fields["resolution"].get("integrity", "")),
            optional=snapshot.get("optional") == "true",
            index=host_of(fields["resolution"].get("tarball")),
        )
        entries[key] = NodeEntry(pin, fields, [*_edges(snapshot, snapshots)], _source(fields))
    importers = document.get("importers") or {".": document}
    direct = [edge for importer in importers.values() for edge in _edges(importer, snapshots)]
    for edge in (*direct, *(edge for entry in entries.values() for edge in entry.edges)):
        if not (edge.key or edge.optional or edge.wanted.startswith("link:")):
            raise ValueError(f"it has no entry for {edge.name} {edge.wanted}")
    install = node.install(entries, direct)
    workspaces = [Unfollowed(folder, FOLDER) for folder in importers if folder != "."]
    return [install._replace(unfollowed=[*install.unfollowed, *workspaces])]


def _edges(fields: _Fields, keys: Container[str]) -> Iterator[NodeEdge]:
    for section in ("dependencies", "devDependencies", "optionalDependencies"):
        for name, value in (fields.get(section) or {}).items():
            version = value["version"] if isinstance(value, dict) else value
            spellings = (f"{name}@{version}", f"/{name}@{version}", f"/{name}/{version}", version)
            key = next((each for each in spellings if each in keys), None)
            yield NodeEdge(name, version, key, section == "optionalDependencies")


def _source(fields: _Fields) -> str:
    resolution = fields["resolution"]
    if kind := resolution.get("type"):
        return GIT if kind == "git" else FOLDER if kind == "directory" else "outside the registry"
    address = resolution.get("tarball", "")
    return source_of(address) if address and "/-/" not in address else ""
