"""Finds a pin's file at the configured registry, and holds it to the lock's hash."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple
from urllib.parse import quote

from packaging.version import Version

from mac_artifact_check._clients.http import HttpError
from mac_artifact_check._errors import CheckError, SourceError
from mac_artifact_check._locks.pins import LockedFile, Omission, Pin
from mac_artifact_check._locks.readers.addresses import host_of
from mac_artifact_check._platforms import platform_in_title
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import ListedFile
from mac_artifact_check._sources.cache import Cache, Download
from mac_artifact_check._sources.download import Digest
from mac_artifact_check._sources.maven_pom import MavenDependency, dependencies
from mac_artifact_check._sources.purl import Purl, UnknownPackageError, parse
from mac_artifact_check._sources.registry import mirror
from mac_artifact_check._sources.resolution import LocalFile, SourceFile
from mac_artifact_check._text import upper_first

_GONE = (404, 410)
_UNLISTED = (403, *_GONE)  # a private package is often refused rather than denied to exist


class UnusablePinError(UnknownPackageError):
    """A pin stands for no file that could be checked. The message is a sentence for the report."""


class IndexFile(NamedTuple):
    listed: ListedFile
    digest: Digest | None
    source: Callable[[], SourceFile]


def purl_of(pin: Pin, **qualifiers: str) -> Purl:
    """Raises UnknownPackageError for a name that could lead to another path of the registry."""
    purl = Purl(pin.registry, pin.name.replace(":", "/")).at(pin.version, **qualifiers)
    try:
        return parse(str(purl))
    except SourceError:
        raise UnusablePinError(
            "No registry could hold a package of that name and version."
        ) from None


class Registries:
    """Safe to use from several threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._cache = settings, Cache(settings)
        self.python_files = cache(self._python_files)
        self._pom = cache(self._read_pom)  # many libraries share their parents

    def fetch(self, pin: Pin, file: LockedFile) -> LocalFile | None:
        """The verified file, or None for a Maven artifact that has no jar.

        Raises UnknownPackageError if the registry does not have it.
        """
        digests = (file.digest,) if file.digest else pin.digests
        key = f"locked {file.name} {digests}"
        if digests and (kept := self._cache.find(key, file.name)):
            has_modes = pin.registry != "maven"
            return LocalFile(
                kept.path, file.name, kept.sha256, has_modes, pin.name, pin.version, pin.classifier
            )
        with _absent_if(_UNLISTED):
            source = getattr(self, f"_find_{pin.registry}")(pin, file)
        # A refusal of a file that the registry lists is a failure. A locked conda file is asked
        # for without reading any list.
        with _absent_if(_UNLISTED if pin.registry == "conda" and pin.files else _GONE):
            local: LocalFile | None = source and source.fetch()[0]
        if local and digests:
            if not _matches(local, digests):
                raise self.mismatch(pin, "the registry's file does not match the lock's hash")
            self._cache.file_under(key, Download(local.path, local.sha256))
        return local

    def mismatch(self, pin: Pin, problem: str) -> SourceError:
        """A file that is not the locked one stops the check, unless the lock means another."""
        named = mirror(Purl(pin.registry, pin.name), self.settings)
        ours = (None, _public(pin.registry), named and "//" + named.split("://", 1)[-1])
        if pin.index not in map(host_of, ours):
            return UnusablePinError(f"{upper_first(problem)}, so it may be from another registry.")
        return SourceError(f"{problem}; installing it would fail too")

    def completed(self, omission: Omission) -> Omission:
        """The omission with the missing package's name, which a pnpm lock does not record."""
        from mac_artifact_check._sources import npm

        if not omission.name:
            with suppress(SourceError):
                listed = npm.optional_dependencies(purl_of(omission.parent), self.settings)
                for name, wanted in listed.items():
                    if platform_in_title(name).names_apple_silicon:
                        return omission._replace(name=name, version=str(wanted))
        return omission

    def has_npm_package(self, pin: Pin) -> bool:
        from mac_artifact_check._sources import npm

        try:
            npm.listed_tarball(purl_of(replace(pin, version="")).at(pin.version), self.settings)
        except UnknownPackageError:
            return False
        return True

    def versions(self, pin: Pin) -> list[str]:
        """The final releases of an npm or Maven package, oldest first."""
        from mac_artifact_check._sources import maven, npm

        source = npm if pin.registry == "npm" else maven
        releases: list[str] = source.releases(purl_of(pin), self.settings)
        return releases

    def jars_needed_by(self, pin: Pin) -> list[str] | None:
        """The names of the libraries that a Maven library brings in. None if its POM is unread."""
        with suppress(CheckError, SyntaxError, ValueError):
            group, artifact = purl_of(pin).name.split("/")
            if pom := self._pom(MavenDependency(group, artifact, pin.version)):
                needed = dependencies(pom, self._pom, passed_on=True)
                return [f"{each.group}:{each.artifact}" for each in needed]
        return None

    def _read_pom(self, project: MavenDependency) -> bytes | None:
        from mac_artifact_check._sources import maven

        return maven.read_pom(project, self.settings)

    def _python_files(self, name: str, version: str) -> list[IndexFile]:
        """The files of one version of a project, or of all if `version` is empty."""
        from mac_artifact_check._sources.pypi_index import look_up

        wanted = Version(version).public if version else ""
        index, releases = look_up(parse(str(Purl("pypi", name))), self.settings, only=wanted)
        return [
            IndexFile(
                ListedFile(file.filename, release, file.requires_python, file.is_yanked),
                digest := Digest.best(file.digests),
                partial(
                    index.source_file,
                    file.url,
                    file.filename,
                    digest,
                    project=name,
                    version=str(release),
                    size=file.size,
                ),
            )
            for release, files in releases.items()
            if not wanted or Version(release.public) == Version(wanted)
            for file in files
        ]

    def _find_pypi(self, pin: Pin, file: LockedFile) -> SourceFile:
        for each in self.python_files(purl_of(pin).name, pin.version):
            if each.listed.name.lower() == file.name.lower():
                return each.source()
        raise UnknownPackageError("the registry does not list its file")

    def _find_npm(self, pin: Pin, file: LockedFile) -> SourceFile:
        from mac_artifact_check._sources import npm

        purl = purl_of(pin)

        def fetch() -> Sequence[LocalFile]:
            with suppress(HttpError):  # the usual address spares the package's long listing
                if pin.digests and (usual := npm.usual_tarball(purl, self.settings).fetch):
                    return usual()
            with _absent_if(_UNLISTED):
                listed = npm.listed_tarball(purl, self.settings).fetch
            return listed() if listed else ()

        return SourceFile(file.name, fetch)

    def _find_maven(self, pin: Pin, file: LockedFile) -> SourceFile | None:
        from mac_artifact_check._sources import maven

        try:
            jar = purl_of(pin, classifier=pin.classifier, type="jar")
            return maven.resolve(str(jar), self.settings).files[0]
        except UnknownPackageError:
            if pin.classifier:
                raise
        maven.resolve(str(purl_of(pin, type="pom")), self.settings)
        return None

    def _find_conda(self, pin: Pin, file: LockedFile) -> SourceFile:
        from mac_artifact_check._sources import conda

        if not re.fullmatch(r"(?:\w[\w.-]*(?:/\w[\w.-]*)*)?", pin.folder):
            raise UnusablePinError("No registry could hold a channel of that name.")
        if not pin.files:
            return conda.resolve(str(purl_of(pin, channel=pin.folder)), self.settings).files[0]
        channel, _, subdir = pin.folder.rpartition("/")
        registry = conda.channel_of(purl_of(pin, channel=channel), self.settings)
        link = f"{subdir}/{quote(file.name, safe='')}"
        return registry.source_file(link, file.name, None, project=pin.name, version=pin.version)


@contextmanager
def _absent_if(statuses: tuple[int, ...]) -> Iterator[None]:
    try:
        yield
    except HttpError as refusal:
        if refusal.status not in statuses:
            raise
        raise UnknownPackageError("the registry does not serve this version") from None


def _public(registry: str) -> str | None:
    """Some address at the public registry of this type."""
    from packageurl.contrib.purl2url import get_download_url
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    if registry == "pypi":
        return PYPI_SIMPLE_ENDPOINT
    address: str | None = get_download_url(f"pkg:{registry}/a/b@1?channel=conda-forge")  # type: ignore[no-untyped-call]
    return address


def _matches(file: LocalFile, digests: tuple[Digest, ...]) -> bool:
    for algorithm in {digest.algorithm for digest in digests}:
        actual = file.sha256
        if algorithm != "sha256":
            with file.path.open("rb") as stream:
                actual = hashlib.file_digest(stream, algorithm).hexdigest()
        if Digest(algorithm, actual) in digests:
            return True
    return False
