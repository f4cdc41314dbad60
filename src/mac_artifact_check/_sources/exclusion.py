"""Leaves out the files that `--exclude` names, before they are downloaded or read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mac_artifact_check._settings import matches
from mac_artifact_check._text import count, listing, printable


@dataclass
class Exclusion:
    """Remembers what it has left out, so that the report can say so."""

    globs: Sequence[str]
    left_out: list[str] = field(default_factory=list)

    def keeps(self, path: str) -> bool:
        if excluded := bool(self.globs) and matches(path, self.globs):
            self.left_out.append(printable(path))
        return not excluded

    def notices(self) -> list[str]:
        if not self.left_out:
            return []
        return [
            f"--exclude left out {count(len(self.left_out), 'file')}: {listing(self.left_out)}."
        ]
