"""Tells whether a file for another platform has an Apple Silicon counterpart."""

import re
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, dirname

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac

_PLATFORM_WORDS = re.compile(
    r"^lib|x86[-_]?64|x86|x64|amd64|intel|i[36]86|arm[-_]?64|aarch[-_]?64|arm|universal2?"
    r"|ppc|fat3?"
    r"|apple[-_]?silicon|m1|darwin|mac[-_]?osx?|mac|osx|linux|win(?:dows|32|64)?|32|64"
)


def _bare_name(file: File) -> str:
    stem = basename(file.path).lower().partition(".")[0]
    return re.sub(r"[-_]", "", _PLATFORM_WORDS.sub("", stem))


def bare_path(file: File) -> str:
    """Its folder and name, but for their platform words."""
    folder = _PLATFORM_WORDS.sub("", dirname(file.name).lower())
    return re.sub(r"[-_/]", "", folder) + "/" + _bare_name(file)


class Namesakes:
    def __init__(self, files: Iterable[File]) -> None:
        self._files = files

    def serve(self, file: File) -> bool:
        """Whether a native file has the same name, but for its platform words."""
        return _bare_name(file) in self._native_names

    @cached_property
    def paths(self) -> set[str]:
        """The bare paths of the native files."""
        return {bare_path(file) for file in self._files if runs_on_mac(file)}

    @cached_property
    def _native_names(self) -> set[str]:
        return {_bare_name(file) for file in self._files if runs_on_mac(file)}
