"""Tells whether a file that Apple Silicon cannot load is there for another platform."""

import re
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, dirname

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._platforms import names_intel, names_other_platform, without_platform


def is_named_for_others(file: File, path: str, project: str) -> bool:
    """Whether the path names another platform.

    A system in a Mac binary's own name, as in `deploy-to-linux`, says what it does.
    """
    if not (file.image and "macOS" in file.image.platforms):
        return names_other_platform(path, project)
    return names_other_platform(dirname(path), project) or (
        names_intel(path) and names_other_platform(path, project)
    )


def _bare_name(file: File) -> str:
    stem = without_platform(basename(file.path).partition(".")[0]).lower()
    return re.sub(r"^lib|[-_]", "", stem)


def bare_path(file: File) -> str:
    """Its folder and name, but for their platform words."""
    folder = without_platform(dirname(file.name)).lower()
    return re.sub(r"^lib|[-_/]", "", folder) + "/" + _bare_name(file)


class Arm64Counterparts:
    """The arm64 Mac files among these, known by their names without platform words."""

    def __init__(self, files: Iterable[File]) -> None:
        self._files = files

    def exist_for(self, file: File) -> bool:
        return _bare_name(file) in self._names

    @cached_property
    def paths(self) -> set[str]:
        return {bare_path(file) for file in self._files if runs_on_mac(file)}

    @cached_property
    def _names(self) -> set[str]:
        return {_bare_name(file) for file in self._files if runs_on_mac(file)}
