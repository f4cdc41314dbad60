"""The records that a report gains when it is about a project's dependencies."""

from typing import NamedTuple

UNCHANGED = "the same as in the baseline"  # why a package was skipped


class Location(NamedTuple):
    """A line of a lock file, or with line 0 a folder of an installed environment."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Dependency(NamedTuple):
    """An artifact's place in the project that installs it."""

    name: str
    version: str
    location: Location
    brought_in_by: tuple[str, ...] = ()  # direct dependencies; a direct one names itself

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def route(self) -> str:
        """How the project comes to need it, or nothing if the lock does not say."""
        is_direct = self.brought_in_by[:1] == (self.name,)
        return "the project itself" if is_direct else ", ".join(self.brought_in_by)
