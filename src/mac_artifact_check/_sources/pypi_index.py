"""Reads a project's page at the configured Python index."""

import json
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache

import pypi_simple
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage as File

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import ListedFile
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.registry import Page, Registry, mirror
from mac_artifact_check._text import printable

Releases = Mapping[Version, Sequence[File]]

warnings.filterwarnings("ignore", category=pypi_simple.UnexpectedRepoVersionWarning)


def listed_files(project: str, settings: Settings) -> list[ListedFile]:
    """Every file of the project. Raises UnknownPackageError if the index lists none."""
    _, releases = look_up(parse(str(Purl("pypi", project))), settings)
    return [
        ListedFile(file.filename, version, file.requires_python, file.is_yanked)
        for version, files in releases.items()
        for file in files
    ]


def look_up(purl: Purl, settings: Settings, *, only: str = "") -> tuple[Registry, Releases]:
    """With `only`, other versions may be left out, which makes a long page much faster to read."""
    index = Registry("pypi", mirror(purl, settings), pypi_simple.PYPI_SIMPLE_ENDPOINT, settings)
    name = canonicalize_name(purl.name)
    page = index.read(f"{name}/", pypi_simple.ACCEPT_JSON_PREFERRED)
    if page is None:
        raise purl.unknown(f"{index} has no such project")
    with index.parsing(f"{name}/"):
        releases = _releases(page, name, only)
    if not releases:
        raise purl.unknown(f"{index} lists no files for it")
    return index, releases


@lru_cache(maxsize=4)  # by content, so never stale; a large page takes longer to parse than to get
def _releases(page: Page, name: str, only: str) -> Releases:
    try:
        if "json" in page.content_type:
            document = json.loads(page.body)
            named = [file for file in document["files"] if f"-{only}" in file["filename"]]
            document["files"] = named or document["files"]  # a name may spell it another way
            project = pypi_simple.ProjectPage.from_json_data(document, page.url)
        else:
            project = pypi_simple.ProjectPage.from_html(name, page.body, page.url)
    except pypi_simple.UnsupportedRepoVersionError as failure:
        raise SourceError(f"cannot read the index: {printable(str(failure))}") from None
    releases: dict[Version, list[File]] = {}
    for file in project.packages:
        if file.filename.lower().endswith(".whl"):  # its tags may be the fault that we look for
            file.version = "".join(file.filename.split("-")[1:2])
        if version := read_version(file.version or ""):
            releases.setdefault(version, []).append(file)
    return releases


def read_version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
