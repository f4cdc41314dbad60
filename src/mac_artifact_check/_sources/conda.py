"""`pkg:conda/NAME[@VERSION][?build=&channel=&subdir=&type=]`."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from packageurl.contrib.purl2url import get_download_url

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.registry import Registry, mirror, unverified
from mac_artifact_check._sources.repodata import Record, records
from mac_artifact_check._sources.resolution import Resolution
from mac_artifact_check._sources.version_order import conda_is_prerelease, conda_key

_DEFAULT_CHANNEL = "conda-forge"
_TYPES = ("conda", "tar.bz2")


def resolve(spec: str, settings: Settings) -> Resolution:
    purl = parse(spec)
    channel = channel_of(purl, settings)
    chosen = _choose(purl, channel, settings)
    sources = [
        channel.source_file(
            record.link,
            record.file_name,
            record.digest,
            project=purl.name.lower(),
            version=record.version,
        )
        for record in chosen
    ]
    return Resolution(sources, [unverified(each.file_name) for each in chosen if not each.digest])


def previous(spec: str, settings: Settings, version: str) -> str | None:
    purl = parse(spec)
    checked = purl.version or version
    for listed in _listings(purl, channel_of(purl, settings), settings):
        earlier = [
            record
            for record in listed
            if conda_key(record.version) < conda_key(checked)
            and (conda_is_prerelease(checked) or not conda_is_prerelease(record.version))
        ]
        if earlier:
            before = max((record.version for record in earlier), key=conda_key)
            builds = _newest_builds([record for record in earlier if record.version == before])
            build = purl.qualifiers.get("build")
            twins = (
                each.build for each in builds if build and _variant(each.build) == _variant(build)
            )
            return str(purl.at(before, build=next(twins, ""), type=""))
    return None


def channel_of(purl: Purl, settings: Settings) -> Registry:
    """The spec's channel. A mirror holds channels by name; an address alone is the channel."""
    name = purl.qualifiers.get("channel", "")
    named = name if "://" in name else mirror(purl, settings)
    if named and "://" not in name and (name or "repository_url" not in purl.qualifiers):
        name = name or _DEFAULT_CHANNEL
        named = named.rstrip("/").removesuffix(f"/{name}") + f"/{quote(name)}"
    public_name = _DEFAULT_CHANNEL if "://" in name else name or _DEFAULT_CHANNEL
    sample = get_download_url(f"pkg:conda/name@1?channel={quote(public_name)}")  # type: ignore[no-untyped-call]
    return Registry("conda", named, sample.rsplit("/", 2)[0], settings)


def _subdirs(purl: Purl) -> list[str]:
    return [purl.qualifiers["subdir"]] if "subdir" in purl.qualifiers else ["osx-arm64", "noarch"]


def _listings(purl: Purl, channel: Registry, settings: Settings) -> Iterator[list[Record]]:
    for subdir in _subdirs(purl):
        yield records(channel, subdir, purl.name.lower(), settings.limits)


def _choose(purl: Purl, channel: Registry, settings: Settings) -> list[Record]:
    build, kind = purl.qualifiers.get("build"), purl.qualifiers.get("type")
    if kind and kind not in _TYPES:
        raise SourceError(f"a conda package's type is conda or tar.bz2, not {kind}")
    fitting, versions = [], set()
    for listed in _listings(purl, channel, settings):
        versions |= {record.version for record in listed}
        fitting += [
            record
            for record in listed
            if purl.version in ("", record.version)
            and build in (None, record.build)
            and record.file_name.endswith(kind or _TYPES)
        ]
        if fitting and purl.version:  # the latest version, though, may have moved to noarch
            break
    if fitting:
        latest = max((record.version for record in fitting), key=_rank)
        return _newest_builds([record for record in fitting if record.version == latest])
    if purl.version and build and (unlisted := _unlisted(purl, build, channel)):
        return [unlisted]
    place = f"{channel}{_subdirs(purl)[0]}"
    if purl.version in versions or (versions and not purl.version):
        raise purl.unknown(f"{place} has no such build or type")
    if versions:
        raise purl.unknown(
            f"{place} has no such version (the latest is {max(versions, key=_rank)})"
        )
    raise purl.unknown(f"{place} has no such package")


def _unlisted(purl: Purl, build: str, channel: Registry) -> Record | None:
    """The build, if its file is there. One that was marked broken leaves the index only."""
    subdir = _subdirs(purl)[0]
    for kind in _TYPES:
        name = f"{purl.name.lower()}-{purl.version}-{build}.{kind}"
        if purl.qualifiers.get("type", kind) == kind and channel.has(f"{subdir}/{quote(name)}"):
            return Record(subdir, name, purl.version, build)
    return None


def _rank(version: str) -> tuple[object, ...]:
    return not conda_is_prerelease(version), conda_key(version)


def _variant(build: str) -> str:
    """A build string without its hash and number: py312 for py312h1a2b3c4_5."""
    return re.sub(r"h[0-9a-f]{7}|(^|_)[0-9]+(?=_|$)", "", build)


def _newest_builds(candidates: Sequence[Record]) -> list[Record]:
    """What a solver would install of each variant."""
    oldest_first = sorted(
        candidates, key=lambda r: (r.build_number, r.file_name.endswith(".conda"), r.timestamp)
    )
    return sorted({_variant(record.build): record for record in oldest_first}.values())
