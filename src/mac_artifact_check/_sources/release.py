"""`release:TAG[?repo=OWNER/REPO]`: a GitHub release's assets, drafts included."""

import re
from functools import partial
from urllib.parse import unquote

from packaging.version import InvalidVersion, Version

from mac_artifact_check._clients.github import Json, Repository
from mac_artifact_check._clients.github_event import event_tag
from mac_artifact_check._clients.github_releases import (
    find_release,
    list_assets,
    list_releases,
    stated_sha256,
)
from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.github_download import download_item
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile
from mac_artifact_check._text import printable

_TAG = re.compile(r"(.*?)v?([0-9]+(?:\.[0-9]+)+|[0-9]+$)(.*)", re.IGNORECASE)


def resolve(spec: str, settings: Settings) -> Resolution:
    repository, tag = _parse(spec)
    assets = list_assets(repository, find_release(repository, tag))
    sources = [
        SourceFile(
            asset["name"], partial(fetch_asset, repository, asset, settings), stated_sha256(asset)
        )
        for asset in assets
        if asset["state"] == "uploaded"
    ]
    if not sources:
        raise SourceError(f"release {printable(tag)} of {repository.slug} has no assets")
    unfinished = [asset["name"] for asset in assets if asset["state"] != "uploaded"]
    return Resolution(sources, [f"the upload of {name} has not finished" for name in unfinished])


def fetch_asset(repository: Repository, asset: Json, settings: Settings) -> list[LocalFile]:
    path = f"/releases/assets/{asset['id']}"
    saved = download_item(repository, path, asset, settings, accept="application/octet-stream")
    return [LocalFile(saved.path, asset["name"], saved.sha256, has_modes=False)]


def previous(spec: str, settings: Settings) -> str | None:
    """The highest published release below this one, among tags of the same series.

    Releases without assets are passed over, and so are prereleases unless this is one.
    """
    repository, tag = _parse(spec)
    series, version = _version_of(tag)
    if version is None:
        return None
    earlier = {}
    for release in list_releases(repository):
        other_series, other = _version_of(release["tag_name"])
        if other is None or other_series != series or other >= version:
            continue
        unstable = (release["prerelease"] or other.is_prerelease) and not version.is_prerelease
        if not (release["draft"] or unstable or release.get("assets") == []):
            earlier[other] = release["tag_name"]
    _, mark, query = spec.partition("?")
    return f"release:{earlier[max(earlier)]}{mark}{query}" if earlier else None


def _parse(spec: str) -> tuple[Repository, str]:
    tag, _, query = spec.removeprefix("release:").partition("?")
    if query and not re.fullmatch(r"repo=[^&]+", query):
        raise SourceError(f"{printable(spec)} is not of the form release:TAG?repo=OWNER/REPO")
    tag = tag.strip().removeprefix("refs/tags/") or event_tag() or ""
    if not tag:
        raise SourceError("release: needs a tag here, since this run is not for a release or a tag")
    return Repository(unquote(query.removeprefix("repo="))), tag


def _version_of(tag: str) -> tuple[str, Version | None]:
    """Split `cli-v1.2.0` into its series, `cli-`, and its version."""
    if not (match := _TAG.fullmatch(tag)):
        return tag, None
    series, number, suffix = match.groups()
    try:
        return series, Version(number + suffix)
    except InvalidVersion:  # Java's spellings: 4.1.0.Final, 2.0-M1
        final = suffix[1:].lower() in ("final", "release", "ga")
        return series, Version(number if final else f"{number}.dev0")
