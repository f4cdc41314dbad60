"""Reads the package URLs of a CycloneDX or SPDX 2 SBOM in JSON."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from packageurl import PackageURL

from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach
from mac_artifact_check._locks.pins import SOME_INDEX, Install, Pin, Unfollowed
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._project import Location
from mac_artifact_check._sources.download import Digest

_Fields = dict[str, Any]
_SEPARATORS = {"pypi": "", "npm": "/", "maven": ":", "conda": ""}  # between namespace and name


class _Listed(NamedTuple):
    id: str
    name: str
    purl: str
    hashes: dict[str, str]


class _Bill(NamedTuple):
    packages: list[_Listed]
    roots: set[str]  # the ids of what the SBOM describes
    needs: dict[str, list[str]]


def read(lock: LockText, audience: Audience) -> list[Install]:
    document = lock.json()
    document = document.get("sbom", document)  # as GitHub's API wraps it
    if not document.keys() & {"bomFormat", "spdxVersion"}:
        raise ValueError("it is neither CycloneDX nor SPDX 2")
    bill = _spdx(document) if "spdxVersion" in document else _cyclonedx(document)
    names = {package.id: package.name for package in bill.packages}
    direct = [each for root in sorted(bill.roots) for each in bill.needs.get(root, ())]
    reached = reach(
        ((each, names[each]) for each in direct if each in names),
        lambda each: bill.needs.get(each, ()),
    )
    lines = lock.locations(r'"(?:purl|referenceLocator)"\s*:\s*"([^"\n]*)"')
    pins, unfollowed = {}, []
    for package in bill.packages:
        if package.id in bill.roots:
            continue
        if pin := _pin(package, lines.get(package.purl, lock.at(1))):
            found = replace(pin, brought_in_by=reached.get(package.id, ()))
            pins[pin.registry, pin.label, pin.classifier] = found
        else:
            unfollowed.append(Unfollowed(package.name, "outside PyPI, npm, Maven and conda"))
    has_python = any(pin.registry == "pypi" for pin in pins.values())
    pythons = audience.pythons() if has_python else (None,)
    return [Install([*pins.values()], python, unfollowed=unfollowed) for python in pythons]


def _pin(package: _Listed, location: Location) -> Pin | None:
    try:
        purl = PackageURL.from_string(package.purl)
    except ValueError:
        return None
    if purl.type not in _SEPARATORS or not purl.version:
        return None
    # A Python or conda package's hash is that of the file for the machine that made the SBOM.
    digest = Digest.best(package.hashes) if purl.type in ("npm", "maven") else None
    qualifiers = purl.qualifiers if isinstance(purl.qualifiers, dict) else {}
    return Pin(
        registry=purl.type,
        name=_SEPARATORS[purl.type].join(filter(None, (purl.namespace, purl.name))),
        version=purl.version,
        location=location,
        digests=(digest,) if digest else (),
        classifier=qualifiers.get("classifier", ""),
        folder=qualifiers.get("channel", "").rstrip("/").rpartition("/")[2],
        index=SOME_INDEX,
    )


def _hashes(entries: list[_Fields], algorithm: str, value: str) -> dict[str, str]:
    return {each[algorithm].lower().replace("-", ""): each[value] for each in entries}


def _cyclonedx(document: _Fields) -> _Bill:
    packages = [
        _Listed(
            each.get("bom-ref") or each.get("purl", ""),
            each["name"],
            each.get("purl", ""),
            _hashes(each.get("hashes", []), "alg", "content"),
        )
        for each in _components(document)
        if each.get("type") != "file" and each.get("scope") != "excluded"
    ]
    root = document.get("metadata", {}).get("component", {}).get("bom-ref")
    needs = {each["ref"]: each.get("dependsOn", []) for each in document.get("dependencies", [])}
    return _Bill(packages, {root} if root else set(), needs)


def _components(parent: _Fields) -> Iterator[_Fields]:
    for component in parent.get("components", []):
        yield component
        yield from _components(component)


def _spdx(document: _Fields) -> _Bill:
    packages = []
    for each in document.get("packages", []):
        references = each.get("externalRefs", [])
        purls = (r["referenceLocator"] for r in references if r["referenceType"] == "purl")
        hashes = _hashes(each.get("checksums", []), "algorithm", "checksumValue")
        packages.append(_Listed(each["SPDXID"], each["name"], next(purls, ""), hashes))
    described, needs = set(document.get("documentDescribes", [])), defaultdict(list)
    for each in document.get("relationships", []):
        kind, one, other = (
            each["relationshipType"],
            each["spdxElementId"],
            each["relatedSpdxElement"],
        )
        if kind == "DESCRIBES":
            described.add(other)
        elif kind == "DEPENDS_ON":
            needs[one].append(other)
        elif kind.endswith("DEPENDENCY_OF"):
            needs[other].append(one)
    # Some tools say that the document describes every package in it.
    return _Bill(packages, described if len(described) == 1 < len(packages) else set(), needs)
