"""`pkg:maven/GROUP/ARTIFACT[@VERSION][?classifier=&type=]`."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from pathlib import Path
from xml.etree import ElementTree

from packageurl.contrib.purl2url import DEFAULT_MAVEN_REPOSITORY

from mac_artifact_check._clients.http import HttpError
from mac_artifact_check._platforms import names_mac, platform_in
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.download import Digest
from mac_artifact_check._sources.maven_natives import USUAL_CLASSIFIERS, may_lack_mac_code
from mac_artifact_check._sources.maven_pom import (
    MavenDependency,
    classifiers_in_module,
    classifiers_in_pom,
    dependencies,
)
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.registry import Page, Registry, mirror, unverified
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile
from mac_artifact_check._sources.version_order import (
    maven_flavour,
    maven_is_prerelease,
    maven_key,
)

_CHECKSUMS = ("sha256", "sha1", "sha512", "md5")  # sha1 is the one that nearly every file has
_TYPES_IN_JARS = ("bundle", "ejb", "maven-plugin", "test-jar")
_MOST_CLASSIFIERS = 16
_TIMESTAMP = r"[0-9]{8}\.[0-9]{6}-[0-9]+"
_VERSION = r"\w[\w.+~-]*"


def resolve(spec: str, settings: Settings) -> Resolution:
    purl = parse(spec)
    repository = _repository(purl, settings)
    purl = purl.at(purl.version or _latest(purl, repository))
    is_whole_release = not {"classifier", "type"} & purl.qualifiers.keys()
    if found := _file(purl, repository):
        (main,), notices = found
        if is_whole_release:
            main = main._replace(fetch=partial(_with_mac_jars, main, purl, repository))
        return Resolution([main], notices)
    is_listed = _base_version(purl.version) in _versions(purl, repository)
    if is_listed and is_whole_release and (files := _mac_jars(purl, repository)):
        return Resolution(files)
    raise purl.unknown(_why_absent(purl, repository, is_listed=is_listed))


def _file(purl: Purl, repository: Registry) -> Resolution | None:
    path = _path(purl, repository)
    name = path.rpartition("/")[2]
    digest = _checksum(path, repository)
    if not (digest or repository.has(path)):
        return None
    source = repository.source_file(
        path,
        name,
        digest,
        project=purl.name.replace("/", ":"),
        version=_base_version(purl.version),
        classifier=_classifier(purl),
        has_modes=False,
    )
    return Resolution([source], [] if digest else [unverified(name)])


def _with_mac_jars(main: SourceFile, purl: Purl, repository: Registry) -> list[LocalFile]:
    files = list(main.fetch() if main.fetch else ())
    if any(may_lack_mac_code(file.path) for file in files):
        files += (file for jar in _mac_jars(purl, repository) if jar.fetch for file in jar.fetch())
    return files


def _mac_jars(purl: Purl, repository: Registry) -> list[SourceFile]:
    """Return the release's Mac classifiers: those that it lists, and the usual spellings."""
    pom, module = (
        _path(purl.at(purl.version, type=kind), repository) for kind in ("pom", "module")
    )
    listed: list[str] = []
    if page := _read_optional(pom, repository):
        with repository.parsing(pom):
            listed += classifiers_in_pom(page.body)
    if page := _read_optional(module, repository):
        with repository.parsing(module):
            listed += classifiers_in_module(page.body, Path(module).stem)
    listed = [each for each in dict.fromkeys(listed) if names_mac(each)][:_MOST_CLASSIFIERS]
    is_complete = any(platform_in(each).names_apple_silicon for each in listed)
    spellings = listed if is_complete else dict.fromkeys((*listed, *USUAL_CLASSIFIERS))
    jars = (purl.at(purl.version, classifier=each) for each in spellings)
    found = (_file(jar, repository) for jar in jars if _exists(_path(jar, repository), repository))
    return [file for each in found if each for file in each.files]


def direct_dependencies(
    project: MavenDependency, settings: Settings, pom: bytes | None = None
) -> list[MavenDependency]:
    """Return what a release needs at run time, by the POM given or else the repository's."""
    purl, body = _pom_of(project), pom or read_pom(project, settings)
    path = f"{_folder(purl)}/{project.version}/{project.artifact}.pom"
    with _repository(purl, settings).parsing(path):
        return dependencies(body, partial(read_pom, settings=settings)) if body else []


def read_pom(project: MavenDependency, settings: Settings) -> bytes | None:
    repository = _repository(_pom_of(project), settings)
    page = _read_optional(_path(_pom_of(project), repository), repository)
    return page.body if page else None


def _pom_of(project: MavenDependency) -> Purl:
    return Purl("maven", f"{project.group}/{project.artifact}", project.version, {"type": "pom"})


def previous(spec: str, settings: Settings, version: str) -> str | None:
    purl = parse(spec)
    repository = _repository(purl, settings)
    checked = _base_version(purl.version or version)
    earlier = [
        candidate
        for candidate in _versions(purl, repository)
        if maven_key(candidate) < maven_key(checked)
        and (maven_is_prerelease(checked) or not maven_is_prerelease(candidate))
    ]
    if flavour := maven_flavour(checked):
        earlier = [each for each in earlier if maven_flavour(each) == flavour] or earlier
    if not earlier:
        return None
    before = purl.at(max(earlier, key=maven_key))
    # A classifier that is new in this release has nothing to be compared with.
    return str(before) if repository.has(_path(before, repository)) else None


def releases(purl: Purl, settings: Settings) -> list[str]:
    """The artifact's versions that are not prereleases, and the purl's own, oldest first."""
    listed = _versions(purl, _repository(purl, settings))
    return sorted({purl.version, *(v for v in listed if not maven_is_prerelease(v))}, key=maven_key)


def _repository(purl: Purl, settings: Settings) -> Registry:
    return Registry("maven", mirror(purl, settings), DEFAULT_MAVEN_REPOSITORY, settings)


def _folder(purl: Purl) -> str:
    group, artifact = purl.name.split("/")
    return f"{group.replace('.', '/')}/{artifact}"


def _base_version(version: str) -> str:
    return re.sub(rf"(?<=-){_TIMESTAMP}$", "SNAPSHOT", version)


def _classifier(purl: Purl) -> str:
    implied = "tests" if purl.qualifiers.get("type") == "test-jar" else ""
    return purl.qualifiers.get("classifier", implied)


def _path(purl: Purl, repository: Registry) -> str:
    folder = f"{_folder(purl)}/{_base_version(purl.version)}"
    classifier, kind = _classifier(purl), purl.qualifiers.get("type", "jar")
    extension = "jar" if kind in _TYPES_IN_JARS else kind
    version = purl.version
    if version.endswith("-SNAPSHOT") and (metadata := _metadata(folder, repository)) is not None:
        version = _deployed_as(version, classifier, extension, metadata)
    artifact = purl.name.partition("/")[2]
    return f"{folder}/{artifact}-{version}{classifier and '-'}{classifier}.{extension}"


def _deployed_as(
    version: str, classifier: str, extension: str, metadata: ElementTree.Element
) -> str:
    """A snapshot's newest timestamp, which differs by file where several jobs deploy."""
    candidates = [
        _text(entry, "value")
        for entry in metadata.iterfind(".//{*}snapshotVersion")
        if (_text(entry, "classifier"), _text(entry, "extension")) == (classifier, extension)
    ]
    stamp = f"{_text(metadata, 'timestamp')}-{_text(metadata, 'buildNumber')}"
    candidates.append(version.removesuffix("SNAPSHOT") + stamp)
    return next((each for each in candidates if _base_version(each) == version), version)


def _text(element: ElementTree.Element, name: str) -> str:
    return element.findtext(f".//{{*}}{name}", "").strip()


def _metadata(folder: str, repository: Registry) -> ElementTree.Element | None:
    path = f"{folder}/maven-metadata.xml"
    page = repository.read(path)
    with repository.parsing(path):
        return ElementTree.fromstring(page.body) if page else None


def _versions(purl: Purl, repository: Registry) -> list[str]:
    metadata = _metadata(_folder(purl), repository)
    listed = [] if metadata is None else metadata.findall(".//{*}versions/{*}version")
    texts = ((element.text or "").strip() for element in listed)
    if not (versions := [text for text in texts if re.fullmatch(_VERSION, text)]):
        raise purl.unknown(f"{repository} has no such artifact")
    return versions


def _latest(purl: Purl, repository: Registry) -> str:
    """The highest release. `<release>` names the last one deployed, be it a backport or a beta."""

    def rank(version: str) -> tuple[object, ...]:
        dated = re.match(r"[0-9]{8}", version)  # 20030203 came before 2.0 wherever both exist
        return not maven_is_prerelease(version), not dated, maven_key(version)

    return max(_versions(purl, repository), key=rank)


def _checksum(path: str, repository: Registry) -> Digest | None:
    for algorithm in _CHECKSUMS:
        digits = 2 * hashlib.new(algorithm, usedforsecurity=False).digest_size
        page = _read_optional(f"{path}.{algorithm}", repository)
        # Some tools write the file's name before or after the digits.
        if page and (found := re.search(rb"(?:^|\s)([0-9A-Fa-f]{%d})(?!\S)" % digits, page.body)):
            return Digest(algorithm, found[1].decode().lower())
    return None


@contextmanager
def _absent_if_refused() -> Iterator[None]:
    """Buckets and some servers refuse a request for a file that is absent."""
    try:
        yield
    except HttpError as refusal:
        if refusal.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN):
            raise


def _read_optional(path: str, repository: Registry) -> Page | None:
    with _absent_if_refused():
        return repository.read(path)
    return None


def _exists(path: str, repository: Registry) -> bool:
    with _absent_if_refused():
        return repository.has(path)
    return False


def _why_absent(purl: Purl, repository: Registry, *, is_listed: bool) -> str:
    if is_listed:
        name = _path(purl, repository).rpartition("/")[2]
        return f"{repository} has that version but no {name}; check the classifier and type"
    return f"{repository} has no such version (the latest is {_latest(purl, repository)})"
