"""Recognises, on this machine, the libraries that users are told to install."""

import os
from collections.abc import Sequence
from posixpath import basename

from mac_artifact_check._settings import matches


def is_declared(library: str, declared: Sequence[str]) -> bool:
    """Homebrew's opt/ paths are links into Cellar/, so a loaded library has another path."""
    resolved = [os.path.realpath(glob) for glob in declared if glob.startswith("/")]
    leaves = [basename(glob) for glob in declared if basename(glob).strip("*")[:1].isalpha()]
    return matches(library, [*declared, *resolved, *leaves])
