"""Splits an installed Python environment into its distributions, each where it stands."""

import csv
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.installed import list_tree, member_at, read_members
from mac_artifact_check._formats.nested import open_jars
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._formats.stored import StoredMember
from mac_artifact_check._formats.wheel_needs import read_requirements
from mac_artifact_check._formats.wheel_tags import claims_in_name
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import Install, InstalledTree, Pin
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._project import Location

_LAYOUT = re.compile(r"/(lib(?:64)?/(python|pypy)3\.(\d+)(t?)/[^/]+)$")
_METADATA = re.compile(r"(\w[\w.]*-\d[\w.+!]*)\.dist-info/METADATA")
_PURE = "py3-none-any"


class _Site(NamedTuple):
    root: Path  # the environment, or else the parent of a site-packages that stands alone
    folder: str
    members: Mapping[str, StoredMember]
    context: Context

    def text(self, release: str, name: str) -> str:
        path = self.root / self.folder / f"{release}.dist-info" / name
        return LockText.read(path, self.context.limits).text if path.is_file() else ""

    def recorded(self, release: str) -> Iterator[StoredMember]:
        """The files that RECORD lists and that are still there, starting with the metadata."""
        rows = csv.reader(line[:4096] for line in self.text(release, "RECORD").split("\n"))
        names = (f"{release}.dist-info/METADATA", *(row[0] for row in rows if row))
        for path in (posixpath.normpath(posixpath.join(self.folder, name)) for name in names):
            is_beside = not path.startswith((f"{self.folder}/", "..", "/"))
            if member := member_at(self.root, path) if is_beside else self.members.get(path):
                yield member

    def package(self, release: str, tag: str, members: Iterable[StoredMember]) -> Package:
        """The files as the wheel that would have installed them."""
        contents, wheel = read_members(members, self.context), f"{release}-{tag}.whl"
        files = [f._replace(name=f.path.removeprefix(f"{self.folder}/")) for f in contents.files]
        paths = {file.name: file.path for file in files}
        return Package(
            origin=Origin(self.root / self.folder, wheel),
            format="wheel",
            claims=claims_in_name(wheel),
            files={file.path: file._replace(member=file.name) for file in files},
            read_member=lambda member: contents.read_member(paths[member]),
            member_opener=lambda member: contents.opener(paths[member]),
            nested=open_jars(files, contents, self.context),
        )


def read(path: Path, context: Context) -> InstalledTree:
    """An environment made on Linux or Windows gives only the names and versions of its builds."""
    real = path.resolve()
    layout = _LAYOUT.search(real.as_posix())
    root, folder = (real.parents[2], layout[1]) if layout else (real.parent, real.name)
    site = _Site(root, folder, list_tree(root, folder, context), context)
    found = (_METADATA.fullmatch(name.removeprefix(f"{folder}/")) for name in site.members)
    tags = {match[1]: _tag(site.text(match[1], "WHEEL")) for match in found if match}
    python = _python(layout, " ".join(tags.values()))
    foreign = {release for release, tag in tags.items() if not _is_for_a_mac(tag)}
    if any(map(names_mac, tags.values())):
        foreign.clear()  # this is a Mac's environment, so another system's build is a fault in it
    pins, packages, unlisted = [], {}, dict(site.members)
    for release, tag in tags.items():
        own = list(site.recorded(release))
        for member in own:
            unlisted.pop(member.name, None)
        package = site.package(
            release, _as_loaded(tag, python), own[:1] if release in foreign else own
        )
        pins.append(_pin(package, path / f"{release}.dist-info"))
        if release not in foreign:
            packages[pins[-1].location] = package
    reached = reach_by_name({pin.name: pin.needs or () for pin in pins})
    pins = [replace(pin, brought_in_by=reached.get(pin.name, ())) for pin in pins]
    if unlisted and not foreign:
        package = site.package("unlisted_files-0", _PURE, unlisted.values())
        if any(file.macho or file.path.endswith(".so") for file in package.files.values()):
            pins.append(replace(_pin(package, path), version="", is_package=False))
            packages[pins[-1].location] = package
    # A conda environment keeps the libraries that its extensions link in lib/.
    shared = (member_at(root, f"lib/{each.name}") for each in root.glob("lib/*.dylib") if layout)
    libraries = site.package("shared_libraries-0", _PURE, filter(None, shared))
    installed = {pin: packages[pin.location] for pin in pins if pin.location in packages}
    return InstalledTree(Install(pins, python), installed, [libraries], bool(foreign))


def _pin(package: Package, path: Path) -> Pin:
    return Pin(
        registry="pypi",
        name=package.claims.project,
        version=package.claims.version,
        location=Location(path.as_posix()),
        needs=tuple(each.name for each in read_requirements(package) if not each.optional),
    )


def _tag(wheel_file: str) -> str:
    tags: list[str] = re.findall(r"(?m)^Tag: *([\w.]+-[\w.]+-[\w.]+)", wheel_file)
    return max(tags, key=_is_for_a_mac, default=_PURE)


def _is_for_a_mac(tag: str) -> bool:
    return tag.endswith("-any") or names_mac(tag)


def _python(layout: re.Match[str] | None, tags: str) -> Python | None:
    if layout:
        return Python(int(layout[3]), "pp" if layout[2] == "pypy" else "cp", bool(layout[4]))
    built = re.search(r"cp3(\d+)(t?)-", tags)
    return Python(int(built[1]), "cp", bool(built[2])) if built else None


def _as_loaded(tag: str, python: Python | None) -> str:
    """What is installed is what gets loaded, so it is held to this Python and to arm64."""
    interpreter, abi, platform = tag.split("-")
    if python and python.implementation == "cp" and abi.startswith("cp"):
        interpreter = f"cp3{python.minor}"
        abi = interpreter + "t" * python.free_threaded
    built_for = re.match(r"macosx_(1[1-9]|[2-9]\d)_", platform)
    if platform != "any":
        platform = f"macosx_{built_for[1] if built_for else 11}_0_arm64"
    return f"{interpreter}-{abi}-{platform}"
