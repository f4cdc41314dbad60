"""The table that shows which platforms and Pythons a release has a file for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mac_artifact_check._model import Artifact

# The OS or libc version in a wheel's platform tag, which would give each wheel a row of its own.
_OS_VERSION = re.compile(r"(?<=^macosx)_\d+_\d+|(?<=^m(?:any|usl)linux)(?:_\d+_\d+|\d+)")
_MOST_COLUMNS = 24


class Platform(NamedTuple):
    name: str
    apple_silicon: bool
    runtimes: set[str]


class Coverage(NamedTuple):
    runtimes: list[str]  # "" stands for files that are not tied to a Python
    platforms: list[Platform]  # those that an Apple Silicon Mac would install come first


def coverage(artifacts: Sequence[Artifact]) -> Coverage | None:
    """The table for these artifacts, or None if there are too few to compare."""
    platforms: dict[tuple[bool, str], Platform] = {}
    for artifact in artifacts:
        for runtime, tags, apple_silicon in artifact.targets:
            for name in _names(tags):
                blank = Platform(name, apple_silicon, set())
                platforms.setdefault((not apple_silicon, name), blank).runtimes.add(runtime)
    runtimes = {runtime for platform in platforms.values() for runtime in platform.runtimes}
    if sum(bool(artifact.targets) for artifact in artifacts) < 2 or len(runtimes) > _MOST_COLUMNS:
        return None
    return Coverage(sorted(runtimes, key=natural), [platforms[key] for key in sorted(platforms)])


def _names(platform: str) -> set[str]:
    if not _OS_VERSION.search(platform):
        return {platform}
    return {_OS_VERSION.sub("", tag) for tag in platform.split(".")}


def natural(text: str) -> str:
    """A sort key that puts cp39 before cp310."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), text)
