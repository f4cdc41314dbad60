"""Reads package-lock.json and npm-shrinkwrap.json as `npm ci` does."""

from collections.abc import Container, Iterator
from typing import Any

from mac_artifact_check._formats.metadata import table
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach
from mac_artifact_check._locks.pins import FOLDER, Install, Pin, Unfollowed
from mac_artifact_check._locks.readers import node
from mac_artifact_check._locks.readers.addresses import host_of, source_of
from mac_artifact_check._locks.readers.node import NodeEdge, NodeEntry
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._project import Location

_Fields = dict[str, Any]
_SECTIONS = ("peerDependencies", "devDependencies", "dependencies", "optionalDependencies")


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.json()
    is_nested = "packages" not in document and document["lockfileVersion"] == 1
    packages = _from_version_1(document) if is_nested else document["packages"]
    lines = lock.locations(r'"([^"\n]*)"\s*:\s*\{')
    entries, direct, workspaces = {}, [], []
    for folder, fields in packages.items():
        if "node_modules/" not in folder:
            direct += edges_of(folder, fields, packages)
            workspaces += [Unfollowed(fields.get("name", folder), FOLDER)] if folder else []
        elif not fields.get("link"):
            name = folder.rpartition("node_modules/")[2]
            location = lines.get(folder) or lines.get(name) or lock.at(1)
            edges = edges_of(folder, fields | {"devDependencies": {}}, packages)
            pin = _pin(fields.get("name", name), folder, fields, location)
            entries[folder] = NodeEntry(pin, fields, edges, _source(fields))
    install = node.install(entries, direct or unneeded(entries))
    # A bundled package arrives inside its parent's tarball.
    pins = [pin for pin in install.pins if not packages[pin.folder].get("inBundle")]
    return [install._replace(pins=pins, unfollowed=[*install.unfollowed, *workspaces])]


def edges_of(folder: str, fields: _Fields, folders: Container[str]) -> list[NodeEdge]:
    """Each dependency, with the folder in which Node finds it."""
    edges = {}
    for section in _SECTIONS:
        for name, wanted in table(fields.get(section)).items():
            found = next((each for each in _places(folder, name) if each in folders), None)
            lenient_peer = section == "peerDependencies" and name in fields.get(
                "peerDependenciesMeta", ()
            )
            optional = section == "optionalDependencies" or lenient_peer
            if found or not lenient_peer:
                edges[name] = NodeEdge(name, wanted, found, optional)
    return list(edges.values())


def _places(folder: str, name: str) -> Iterator[str]:
    while folder:
        yield f"{folder}/node_modules/{name}"
        folder = folder.rpartition("/")[0]
    yield f"node_modules/{name}"


def unneeded(entries: dict[str, NodeEntry]) -> list[NodeEdge]:
    """Stands in for the project's own dependencies, where the lock does not list them."""
    needed = {edge.key for entry in entries.values() for edge in entry.edges}
    tops = [folder for folder in entries if folder not in needed]
    reached = reach(
        ((folder, "") for folder in tops),
        lambda folder: (edge.key for edge in entries[folder].edges if edge.key in entries),
    )
    in_circles = [folder for folder in entries if folder not in reached]
    return [
        NodeEdge(entries[folder].pin.name, "", folder, entries[folder].pin.optional)
        for folder in (*tops, *in_circles)
    ]


def _pin(name: str, folder: str, fields: _Fields, location: Location) -> Pin:
    return Pin(
        registry="npm",
        name=name,
        version=fields.get("version", ""),
        location=location,
        digests=node.digests_in(fields.get("integrity", "")),
        folder=folder,
        optional=bool(fields.get("optional")),
        index=host_of(fields.get("resolved") or ""),
    )


def _source(fields: _Fields) -> str:
    address = fields.get("resolved") or (
        fields["version"] if ":" in fields.get("version", "") else ""
    )
    from_registry = not address or (address.startswith("http") and "/-/" in address)
    return "" if from_registry else source_of(address)


def _from_version_1(document: _Fields) -> dict[str, _Fields]:
    """Version 1 nests its entries, and marks the entry where later ones mark the dependency."""
    packages: dict[str, _Fields] = {}
    pending = [("", document)]
    for prefix, parent in pending:
        for name, fields in parent.get("dependencies", {}).items():
            folder = f"{prefix}node_modules/{name}"
            packages[folder] = fields | {"inBundle": fields.get("bundled"), "dependencies": {}}
            if fields.get("version", "").startswith("npm:"):
                real, _, version = fields["version"].removeprefix("npm:").rpartition("@")
                packages[folder] |= {"name": real, "version": version}
            pending.append((f"{folder}/", fields))
    for folder, fields in packages.items():
        for edge in edges_of(folder, {"dependencies": fields.get("requires")}, packages):
            optional = not edge.key or packages[edge.key].get("optional")
            section = "optionalDependencies" if optional else "dependencies"
            fields.setdefault(section, {})[edge.name] = edge.wanted
    return packages
