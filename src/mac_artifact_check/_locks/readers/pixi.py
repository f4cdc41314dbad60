"""Reads one environment of pixi.lock: the default one, or else the first that has osx-arm64."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import Install, LockedFile, Misfit, Pin, Unfollowed
from mac_artifact_check._locks.readers.addresses import (
    file_name,
    host_of,
    is_project_itself,
    python_index_of,
    source_of,
)
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._project import Location
from mac_artifact_check._sources.download import Digest

_Fields = dict[str, Any]
_SUBDIR = "osx-arm64"
_CONDA_FILE = re.compile(r"(.+)-([^-]+)-[^-]+\.(?:conda|tar\.bz2)")


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.yaml()
    if "environments" not in document:
        raise UnreadableError("its format is older than version 4; run `pixi lock` to update it")
    # Since version 7 a platform may have a name of its own.
    subdirs = {p["name"]: p.get("subdir", p["name"]) for p in document.get("platforms", [])}
    sections = {
        (name, subdirs.get(platform, platform)): listed
        for name, environment in document["environments"].items()
        for platform, listed in (environment.get("packages") or {}).items()
    }
    served = [name for name, subdir in sections if subdir == _SUBDIR]
    if sections and not served:
        platforms = tuple(dict.fromkeys(subdir for _, subdir in sections))
        return [Install(misfits=[Misfit(lock.first("^environments"), platforms)])]
    chosen = "default" if "default" in served or not served else served[0]
    install = _install(lock, sections.get((chosen, _SUBDIR), []), document.get("packages") or [])
    others = [f"the environment {name}" for name in document["environments"] if name != chosen]
    return [install._replace(left_out=others)]


def _address(fields: _Fields) -> str:
    keys = ("conda", "pypi", "conda_source", "url", "path")
    return str(next(fields[key] for key in keys if key in fields))


def _install(lock: LockText, listed: list[_Fields], packages: list[_Fields]) -> Install:
    records = {_address(fields): fields for fields in packages}
    lines = lock.locations(r"^(?:- conda|- pypi|  url): (\S+)")
    pins, unfollowed = [], []
    for entry in listed:
        address = _address(entry)
        fields, location = records.get(address, {}), lines.get(address, lock.at(1))
        file = LockedFile(file_name(address), Digest.best(fields))
        if is_project_itself(address):
            continue
        if not address.startswith("http"):
            name = fields.get("name") or address.partition("[")[0]
            unfollowed.append(Unfollowed(name, source_of(address)))
        elif "pypi" in entry:
            pins.append(_pypi_pin(address, file, fields, location))
        else:
            pins.append(_conda_pin(address, file, fields, location))
    reached = reach_by_name({pin.name: pin.needs or () for pin in pins})
    pins = [replace(pin, brought_in_by=reached.get(pin.name, ())) for pin in pins]
    python = next((_python(pin) for pin in pins if pin.name == "python"), None)
    return Install(pins, python, unfollowed=unfollowed)


def _python(pin: Pin) -> Python:
    free_threaded = any(re.search(r"_cp3\d+t\.", file.name) for file in pin.files or ())
    return Python(int(pin.version.split(".")[1]), "cp", free_threaded)


def _names(requirements: list[str]) -> tuple[str, ...]:
    return tuple(re.split(r"[^\w.-]", each)[0] for each in requirements if "extra ==" not in each)


def _pypi_pin(address: str, file: LockedFile, fields: _Fields, location: Location) -> Pin:
    return Pin(
        registry="pypi",
        name=canonicalize_name(fields["name"]),
        version=fields["version"],
        location=location,
        needs=tuple(map(canonicalize_name, _names(fields.get("requires_dist", [])))),
        files=(file,),
        index=python_index_of(address),
    )


def _conda_pin(address: str, file: LockedFile, fields: _Fields, location: Location) -> Pin:
    if not (parts := _CONDA_FILE.fullmatch(file.name)):
        raise UnreadableError(f"{location} does not name a conda package")
    *channel, subdir, _ = unquote(urlsplit(address).path).strip("/").split("/")
    name = "/".join(channel[-3:] if channel[-2:-1] == ["label"] else channel[-1:])
    return Pin(
        registry="conda",
        name=parts[1],
        version=parts[2],
        location=location,
        needs=_names(fields.get("depends", [])),
        files=(file,),
        folder=f"{name}/{subdir}",
        index=host_of(address),
    )
