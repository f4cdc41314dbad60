"""What a spec resolves to: files that can be fetched, and files known only by name."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._model import Target


class LocalFile(NamedTuple):
    path: Path
    name: str  # the artifact's file name, which the cached copy's need not be
    sha256: str
    has_modes: bool = True  # False for bare downloads and workflow-artifact wrappers
    project: str = ""  # from its coordinates, where it has any: "group:artifact" for Maven
    version: str = ""
    classifier: str = ""
    folder: str = ""  # the name of the one that it was in before it was downloaded


class SourceFile(NamedTuple):
    name: str
    # Downloads and verifies, on any thread; a wrapper yields several files. None for a file
    # whose name alone feeds coverage.
    fetch: Callable[[], Sequence[LocalFile]] | None
    sha256: str | None = None  # as published
    # For a name-only file, what its registry says and its name may not.
    format: str = ""
    project: str = ""
    version: str = ""
    targets: tuple[Target, ...] | None = None  # None leaves them to be read from the name
    fetch_later: Callable[[], Sequence[LocalFile]] | None = None  # in case it is needed after all
    path: str = ""  # of a local file, starting as the user spelled it


class Resolution(NamedTuple):
    files: Sequence[SourceFile]
    notices: Sequence[str] = ()
