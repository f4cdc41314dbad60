"""`pkg:npm/[@SCOPE/]NAME[@VERSION]`, with the per-platform packages that it installs."""

import base64
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from packageurl.contrib.purl2url import get_download_url
from semantic_version import NpmSpec, Version, validate  # type: ignore[import-untyped]

from mac_artifact_check._model import Target
from mac_artifact_check._platforms import platform_in, platform_in_title
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.download import Digest
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.registry import Registry, mirror, unverified
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile
from mac_artifact_check._text import printable

_PUBLIC = urljoin(get_download_url("pkg:npm/name@1"), "/")  # type: ignore[no-untyped-call]
_SHORT_FORM = "application/vnd.npm.install-v1+json, application/json; q=0.8, */*; q=0.1"


class _Listing(NamedTuple):
    versions: Mapping[str, Any]
    tags: Mapping[str, str]

    def pick(self, wanted: str) -> str | None:
        """The version that npm installs for a version, tag or range."""
        for exact in (wanted, wanted.removeprefix("v"), self.tags.get(wanted)):
            if exact in self.versions:
                return exact
        try:
            best = NpmSpec(wanted).select(map(Version, filter(validate, self.versions)))
        except (ValueError, AttributeError):
            return None
        return str(best) if best else None


class _Child(NamedTuple):
    name: str
    wanted: str  # a version or a range
    platform: str

    @property
    def apple_silicon(self) -> bool:
        return platform_in(self.platform).fits_apple_silicon


def resolve(spec: str, settings: Settings) -> Resolution:
    purl = parse(spec)
    registry = _registry(purl, settings)
    listing = _own_listing(purl, registry)
    latest = listing.pick("latest") or listing.pick("*")
    wanted = purl.version or latest or ""
    named = (wanted, wanted.removeprefix("v"), listing.tags.get(wanted))
    if not (version := next((each for each in named if each in listing.versions), None)):
        raise purl.unknown(f"there is no such version (the latest is {latest or 'not tagged'})")
    notices: list[str] = []
    sources = [_source_file(purl.name, version, listing, registry, notices)]
    with registry.parsing(_path(purl.name)):
        optional = listing.versions[version].get("optionalDependencies") or {}
        children = _children(purl.name, version, optional.items())
    for child in children:
        targets: tuple[Target, ...] = (Target("", child.platform, apple_silicon=False),)
        if child.apple_silicon:
            published = _listing(child.name, registry)
            if picked := published.pick(child.wanted):
                sources.append(_source_file(child.name, picked, published, registry, notices))
                continue
            targets = ()
            notices.append(
                printable(
                    f"{purl.name} {version} needs {child.name}@{child.wanted} on Apple Silicon, "
                    "which is not published; npm skips it without a warning"
                )
            )
        pinned = child.wanted.lstrip("^~=v")
        name = tarball_name(child.name, pinned)
        later = partial(_fetch_child, child, registry)
        sources.append(SourceFile(name, None, None, "npm", child.name, pinned, targets, later))
    return Resolution(sources, notices)


def _fetch_child(child: _Child, registry: Registry) -> Sequence[LocalFile]:
    published = _listing(child.name, registry)
    picked = published.pick(child.wanted)
    source = _source_file(child.name, picked, published, registry, []) if picked else None
    return source.fetch() if source and source.fetch else ()


def previous(spec: str, settings: Settings, version: str) -> str | None:
    purl = parse(spec)
    listing = _own_listing(purl, _registry(purl, settings))
    text = listing.tags.get(purl.version, purl.version.removeprefix("v")) or version
    if not validate(text):
        return None
    checked = Version(text)
    earlier = [
        candidate
        for candidate in map(Version, filter(validate, listing.versions))
        if candidate < checked and (checked.prerelease or not candidate.prerelease)
    ]
    return str(purl.at(str(max(earlier)))) if earlier else None


def releases(purl: Purl, settings: Settings) -> list[str]:
    """The package's versions that are not prereleases, and the purl's own, oldest first."""
    listed = _own_listing(purl, _registry(purl, settings)).versions
    finals = (version for version in listed if "-" not in version)
    return sorted(filter(validate, {purl.version, *finals}), key=Version)


def optional_dependencies(purl: Purl, settings: Settings) -> dict[str, str]:
    registry = _registry(purl, settings)
    with registry.parsing(_path(purl.name)):
        manifest = _own_listing(purl, registry).versions.get(purl.version, {})
        return dict(manifest.get("optionalDependencies") or {})


def usual_tarball(purl: Purl, settings: Settings) -> SourceFile:
    """The tarball where nearly every registry keeps it. The caller must verify it."""
    link = f"{_path(purl.name)}/-/{quote(purl.name.rpartition('/')[2])}-{quote(purl.version)}.tgz"
    name, registry = tarball_name(purl.name, purl.version), _registry(purl, settings)
    return registry.source_file(link, name, None, project=purl.name, version=purl.version)


def listed_tarball(purl: Purl, settings: Settings) -> SourceFile:
    """The tarball that the registry lists for the version, without its platform packages."""
    registry = _registry(purl, settings)
    listing = _own_listing(purl, registry)
    if not (version := listing.pick(purl.version)):
        raise purl.unknown("there is no such version")
    return _source_file(purl.name, version, listing, registry, [])


def _registry(purl: Purl, settings: Settings) -> Registry:
    return Registry("npm", mirror(purl, settings), _PUBLIC, settings)


def _path(name: str) -> str:
    return quote(name, safe="@")


def _listing(name: str, registry: Registry) -> _Listing:
    page = registry.read(_path(name), _SHORT_FORM)
    with registry.parsing(_path(name)):
        document = json.loads(page.body) if page else {}
        tags = {tag: str(version) for tag, version in document.get("dist-tags", {}).items()}
        return _Listing(dict(document.get("versions", {}).items()), tags)


def _own_listing(purl: Purl, registry: Registry) -> _Listing:
    listing = _listing(purl.name, registry)
    if not listing.versions:
        raise purl.unknown(f"{registry} has no such package")
    return listing


def tarball_name(name: str, version: str) -> str:
    """As `npm pack` names it; the registry's own name leaves out the scope."""
    return safe_name(f"{name.lstrip('@').replace('/', '-')}-{version}.tgz")


def _source_file(
    name: str, version: str, listing: _Listing, registry: Registry, notices: list[str]
) -> SourceFile:
    with registry.parsing(_path(name)):
        dist = listing.versions[version]["dist"]
        digests = {"sha1": dist.get("shasum")}
        for algorithm, value in re.findall(r"(\w+)-([\w+/=]+)", dist.get("integrity") or ""):
            digests[algorithm] = base64.b64decode(value).hex()
        digest, tarball = Digest.best(digests), tarball_name(name, version)
        if not digest:
            notices.append(unverified(tarball))
        link = dist["tarball"].removeprefix(_PUBLIC)  # as npm does, stay with the mirror
        return registry.source_file(link, tarball, digest, project=name, version=version)


def _children(parent: str, version: str, optional: Iterable[tuple[str, str]]) -> list[_Child]:
    """The optional dependencies that hold this package's own binaries, one for each platform."""
    kin, pinned = [], False
    for alias, wanted in optional:
        renamed = re.fullmatch(r"npm:(.[^@]*)@(.*)", wanted)
        name, wanted = renamed.groups() if renamed else (alias, wanted)
        platform = _platform(alias.rpartition("/")[2].lower())
        if not platform or re.search(r"[:/]", wanted):  # git, file and web addresses
            continue
        in_step = wanted.lstrip("^~=v").startswith(version)
        if in_step or _words(parent) & _words(alias.replace(platform, "")):
            kin.append(_Child(name, wanted, platform))
            pinned |= in_step
    # A lone other platform is a workaround for some dependency, not this package's build matrix.
    return kin if pinned or len(kin) > 1 else [child for child in kin if child.apple_silicon]


def _platform(name: str) -> str:
    """The end of a name such as `tool-linux-x64-gnu`, `aarch64-apple-darwin` or `tool-win32`."""
    named = platform_in_title(name)
    is_build = named.systems and (named.cpus or named.end == len(name))
    return name[named.start :] if is_build else ""


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", name.lower())) - {"node", "js", "core", "cli", "native"}
