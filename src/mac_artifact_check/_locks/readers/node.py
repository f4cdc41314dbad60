"""Installs the entries of an npm or pnpm lock as an Apple Silicon Mac would."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from mac_artifact_check._formats.npm import Manifest, installs_on_apple_silicon
from mac_artifact_check._locks.graph import reach
from mac_artifact_check._locks.pins import Install, Misfit, Omission, Pin, Unfollowed
from mac_artifact_check._platforms import System, platform_in_title, without_platform
from mac_artifact_check._sources.download import Digest


class NodeEdge(NamedTuple):
    name: str
    wanted: str
    key: str | None  # of the entry that it leads to; None if the lock has none
    optional: bool = False


class NodeEntry(NamedTuple):
    pin: Pin
    fields: Manifest  # with `os` and `cpu`, if it is limited to some
    edges: list[NodeEdge]
    source: str = ""  # where it comes from, if not from a registry


def digests_in(integrity: str) -> tuple[Digest, ...]:
    parts = re.findall(r"(\w+)-([\w+/=]+)", integrity)
    best = Digest.best({algorithm: base64.b64decode(value).hex() for algorithm, value in parts})
    return (best,) if best else ()


def install(entries: Mapping[str, NodeEntry], direct: Iterable[NodeEdge]) -> Install:
    def installed(edges: Iterable[NodeEdge]) -> Iterator[tuple[str, NodeEdge]]:
        for edge in edges:
            entry = entries.get(edge.key or "")
            if edge.key and entry and (_fits(entry) or not (edge.optional or entry.pin.optional)):
                yield edge.key, edge

    roots = list(installed(direct))
    reached = reach(
        ((key, edge.name) for key, edge in roots),
        lambda key: (each for each, _ in installed(entries[key].edges)),
    )
    # A platform's build is marked optional, but its parent does not work without it.
    essential = reach(
        ((key, "") for key, edge in roots if not edge.optional),
        lambda key: (
            each
            for each, edge in installed(entries[key].edges)
            if not edge.optional or _is_for_mac(edge.name)
        ),
    )
    pins, misfits, unfollowed = [], [], []
    omissions: list[Omission] = []
    for key, names in reached.items():
        entry = entries[key]
        needs = tuple(entries[each].pin.label for each, _ in installed(entry.edges))
        pin = replace(entry.pin, brought_in_by=names, needs=needs, optional=key not in essential)
        omissions += omissions_of(pin, entry.edges)
        if entry.source:
            unfollowed.append(Unfollowed(pin.name, entry.source))
        elif _fits(entry):
            pins.append(pin)
        else:
            limits = (
                f"{field} {entry.fields[field]}" for field in ("os", "cpu") if field in entry.fields
            )
            misfits.append(
                Misfit(pin.location, tuple(re.sub(r"[][']", "", x) for x in limits), pin)
            )
    return Install(pins, omissions=omissions, misfits=misfits, unfollowed=unfollowed)


def _fits(entry: NodeEntry) -> bool:
    return installs_on_apple_silicon(entry.fields)


def _is_for_mac(name: str) -> bool:
    return platform_in_title(name).fits_apple_silicon


def omissions_of(parent: Pin, edges: Iterable[NodeEdge]) -> Iterator[Omission]:
    """Each set of per-platform packages of which none for Apple Silicon is there."""
    families: dict[str, list[NodeEdge]] = {}
    for edge in edges:
        if edge.optional and platform_in_title(edge.name).systems:
            stem = re.sub(r"[\W_]+", "", without_platform(edge.name))
            families.setdefault(stem, []).append(edge)
    for family in families.values():
        for_mac = [edge for edge in family if _is_for_mac(edge.name)]
        others = tuple(edge.name for edge in family if edge.key)
        systems = {system for edge in family for system in platform_in_title(edge.name).systems}
        if any(edge.key for edge in for_mac):
            continue
        if for_mac:
            yield Omission(parent, others, for_mac[0].name, for_mac[0].wanted)
        elif System.MACOS in systems or len(systems) > 1:  # one system's is a helper for it alone
            yield Omission(parent, others)
