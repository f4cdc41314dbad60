"""Lists a project's files at the configured Python index."""

from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import ListedFile
from mac_artifact_check._sources.purl import Purl, parse
from mac_artifact_check._sources.pypi import _look_up


def listed_files(project: str, settings: Settings) -> list[ListedFile]:
    """Every file of the project. Raises UnknownPackageError if the index lists none."""
    _, releases = _look_up(parse(str(Purl("pypi", project))), settings)
    return [
        ListedFile(file.filename, version, file.requires_python, file.is_yanked)
        for version, files in releases.items()
        for file in files
    ]
