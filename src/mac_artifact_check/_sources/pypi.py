"""`pkg:pypi/NAME[@VERSION][?file_name=]`, from any index that speaks the simple API."""

import re
from collections.abc import Sequence
from itertools import groupby

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version
from pypi_simple import DistributionPackage as File

from mac_artifact_check._errors import SourceError
from mac_artifact_check._macos.python import pythons_for
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import allowed_files, best_wheel
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.download import Digest
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.pypi_index import Releases, listed_files, look_up, read_version
from mac_artifact_check._sources.registry import unverified
from mac_artifact_check._sources.resolution import Resolution, SourceFile
from mac_artifact_check._sources.wheel_choice import claims_apple_silicon, tags_of
from mac_artifact_check._text import count, printable
from mac_artifact_check._versions import NEWEST_KNOWN


def resolve(spec: str, settings: Settings) -> Resolution:
    purl = parse(spec)
    index, releases = look_up(purl, settings)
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
            source = SourceFile(source.name, None, source.sha256, fetch_later=source.fetch)
        elif not digest:
            notices.append(unverified(file.filename))
        sources.append(source)
    return Resolution(sources, notices)


def previous(spec: str, settings: Settings, version: str) -> str | None:
    purl = parse(spec)
    if not (checked := read_version(purl.version or version)):
        return None
    _, releases = look_up(purl, settings)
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
    files = allowed_files(listed_files(name, settings), allowed)
    releases = [list(release) for _, release in groupby(files, lambda file: file.version)]
    pythons, ends = pythons_for(python_tag)[::-1], []
    for order in (releases, releases[::-1]):
        wheels = (best_wheel(each, python, NEWEST_KNOWN) for each in order for python in pythons)
        if wheel := next(filter(None, wheels), None):
            ends.append(str(Purl("pypi", name).at(str(wheel.version), file_name=wheel.name)))
    return list(dict.fromkeys(ends))


def _not_yanked(releases: Releases) -> list[Version]:
    return [version for version, files in releases.items() if not all(f.is_yanked for f in files)]


def _latest(releases: Releases) -> Version | None:
    return max(_not_yanked(releases), key=lambda v: (not v.is_prerelease, v), default=None)


def _files_of(wanted: Version, releases: Releases) -> list[File]:
    """The files of this version. As with `==`, 1.0 takes in 1.0+cpu."""
    matching = (v for v in releases if v == wanted or (v.local and Version(v.public) == wanted))
    return [file for version in matching for file in releases[version]]


def _release(purl: Purl, releases: Releases) -> list[File]:
    latest = _latest(releases)
    wanted = read_version(purl.version) if purl.version else latest and Version(latest.public)
    if wanted and (files := _files_of(wanted, releases)):
        return files
    if latest is None and not purl.version:
        raise purl.unknown("every version is yanked; name one to check it all the same")
    raise purl.unknown(f"there is no such version (the latest is {latest or max(releases)})")


def _named_file(purl: Purl, releases: Releases) -> list[File]:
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
