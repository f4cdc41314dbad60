"""Phrases for a finding that may cover one file or several."""

from collections.abc import Sequence
from posixpath import basename
from typing import Any

from mac_artifact_check._faults import Fault


def who(faults: Sequence[Fault[Any]], singular: str, plural: str) -> str:
    """The subject and verb of a headline: one file by name, several by number."""
    paths = _paths(faults)
    return f"{basename(*paths)} {singular}" if len(paths) == 1 else f"{len(paths)} files {plural}"


def it(faults: Sequence[Fault[Any]]) -> str:
    return "it" if len(_paths(faults)) == 1 else "them"


def _paths(faults: Sequence[Fault[Any]]) -> set[str]:
    return {path for fault in faults for path in fault.paths}
