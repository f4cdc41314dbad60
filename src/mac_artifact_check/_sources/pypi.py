"""`pkg:pypi/NAME[@VERSION][?file_name=]`, from any index that speaks the simple API."""

import json
import re
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache

import pypi_simple
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage as File

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.download import Digest
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.registry import Page, Registry, mirror, unverified
from mac_artifact_check._sources.resolution import Resolution, SourceFile
from mac_artifact_check._sources.wheel_choice import best_wheel, claims_apple_silicon, tags_of
from mac_artifact_check._text import count, printable

_Releases = Mapping[Version, Sequence[File]]

warnings.filterwarnings("ignore", category=pypi_simple.UnexpectedRepoVersionWarning)


def resolve(spec: str, settings: Settings) -> Resolution:
    purl = parse(spec)
    index, releases = _look_up(purl, settings)
    named = purl.qualifiers.get("file_name")
    files = _named_file(purl, releases) if named else _release(purl, releases)
    notices = []
    if yanked := [file for file in files if file.is_yanked]:
        notices.append(_yanked_notice(yanked, kept=bool(purl.version or named)))
    sources = []
    for file in files:
        if file.is_yanked and not (purl.version or named):
            continue
        digest, version = Digest.best(file.digests), file.version or ""
        source = index.source_file(
            file.url, file.filename, digest, project=purl.name, version=version, size=file.size
        )
        if not (named or claims_apple_silicon(file.filename)):
            source = SourceFile(source.name, None, source.sha256)
        elif not digest:
            notices.append(unverified(file.filename))
        sources.append(source)
    return Resolution(sources, notices)


def previous(spec: str, settings: Settings, version: str) -> str | None:
    purl = parse(spec)
    if not (checked := _version(purl.version or version)):
        return None
    _, releases = _look_up(purl, settings)
    earlier = [
        candidate
        for candidate in _not_yanked(releases)
        if Version(candidate.public) < Version(checked.public)
        and (checked.is_prerelease or not candidate.is_prerelease)
    ]
    if not earlier:
        return None
    before = Version(max(earlier).public)
    twin = _counterpart(purl.qualifiers.get("file_name", ""), _files_of(before, releases))
    return str(purl.at(str(before), file_name=twin))


def oldest_and_newest(name: str, specifier: str, python_tag: str, settings: Settings) -> list[str]:
    """Specs of the wheels that an Apple Silicon Mac would install at each end of a requirement.

    `python_tag` is such as cp312, cp313t, cp39-abi3, pp310 or py3.
    """
    try:
        allowed = SpecifierSet(specifier)
    except InvalidSpecifier:
        raise SourceError(f"{specifier!r} is not a range of versions") from None
    purl = parse(str(Purl("pypi", name)))
    _, releases = _look_up(purl, settings)
    versions = sorted(v for v in releases if allowed.contains(v, prereleases=True))
    finals = [version for version in versions if not version.is_prerelease]
    if finals or not allowed.prereleases:  # a nightly build pins another nightly
        versions = finals
    ends = []
    for order in (versions, versions[::-1]):
        for version in order:
            usable = {f.filename: f.requires_python for f in releases[version] if not f.is_yanked}
            if wheel := best_wheel(usable, python_tag):
                ends.append(str(purl.at(str(version), file_name=wheel)))
                break
    return list(dict.fromkeys(ends))


def _look_up(purl: Purl, settings: Settings) -> tuple[Registry, _Releases]:
    index = Registry("pypi", mirror(purl, settings), pypi_simple.PYPI_SIMPLE_ENDPOINT, settings)
    name = canonicalize_name(purl.name)
    page = index.read(f"{name}/", pypi_simple.ACCEPT_JSON_PREFERRED)
    if page is None:
        raise purl.unknown(f"{index} has no such project")
    with index.parsing(f"{name}/"):
        releases = _releases(page, name)
    if not releases:
        raise purl.unknown(f"{index} lists no files for it")
    return index, releases


@lru_cache(maxsize=4)  # by content, so never stale; a large page takes longer to parse than to get
def _releases(page: Page, name: str) -> _Releases:
    try:
        if "json" in page.content_type:
            project = pypi_simple.ProjectPage.from_json_data(json.loads(page.body), page.url)
        else:
            project = pypi_simple.ProjectPage.from_html(name, page.body, page.url)
    except pypi_simple.UnsupportedRepoVersionError as failure:
        raise SourceError(f"cannot read the index: {printable(str(failure))}") from None
    releases: dict[Version, list[File]] = {}
    for file in project.packages:
        if file.filename.lower().endswith(".whl"):  # its tags may be the fault that we look for
            file.version = "".join(file.filename.split("-")[1:2])
        if version := _version(file.version or ""):
            releases.setdefault(version, []).append(file)
    return releases


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None


def _not_yanked(releases: _Releases) -> list[Version]:
    return [version for version, files in releases.items() if not all(f.is_yanked for f in files)]


def _latest(releases: _Releases) -> Version | None:
    return max(_not_yanked(releases), key=lambda v: (not v.is_prerelease, v), default=None)


def _files_of(wanted: Version, releases: _Releases) -> list[File]:
    """As with `==`, 1.0 takes in 1.0+cpu."""
    matching = (v for v in releases if v == wanted or (v.local and Version(v.public) == wanted))
    return [file for version in matching for file in releases[version]]


def _release(purl: Purl, releases: _Releases) -> list[File]:
    latest = _latest(releases)
    wanted = _version(purl.version) if purl.version else latest and Version(latest.public)
    if wanted and (files := _files_of(wanted, releases)):
        return files
    if latest is None and not purl.version:
        raise purl.unknown("every version is yanked; name one to check it all the same")
    raise purl.unknown(f"there is no such version (the latest is {latest or max(releases)})")


def _named_file(purl: Purl, releases: _Releases) -> list[File]:
    files = _release(purl, releases) if purl.version else [f for r in releases.values() for f in r]
    name = purl.qualifiers["file_name"].lower()
    if not (found := [file for file in files if file.filename.lower() == name]):
        raise purl.unknown("there is no file of that name")
    return found[:1]


def _counterpart(name: str, files: Sequence[File]) -> str:
    """The wheel of another release that serves the same Python and platform, if there is one."""

    def audience(name: str) -> tuple[str, ...]:
        python, abi, platform = tags_of(name)
        mac = claims_apple_silicon(name)
        return python, abi, "mac" if mac else re.sub(r"linux[_0-9]*|_\d+", "", platform)

    if not name.lower().endswith(".whl"):
        return ""
    twins = [
        f.filename for f in files if not f.is_yanked and audience(f.filename) == audience(name)
    ]
    return max(twins, key=lambda twin: tags_of(twin) == tags_of(name), default="")


def _yanked_notice(yanked: Sequence[File], *, kept: bool) -> str:
    first = yanked[0]
    others = f" and {count(len(yanked) - 1, 'other file')} are" if yanked[1:] else " is"
    reason = f" ({printable(first.yanked_reason[:200])})" if first.yanked_reason else ""
    return f"{safe_name(first.filename)}{others} yanked{reason}{'' if kept else ' and left out'}"
