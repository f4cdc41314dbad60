"""What the rewriter needs of each kind of archive."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple, Protocol


class NewMember(NamedTuple):
    """A member to write. It takes its date, mode and compression from an original one."""

    name: str
    content: Path | None = None  # None for the original's bytes
    executable: bool = False  # set the exec bits, whatever the original's mode was


# For each original member that is not just copied, what is written in its place.
Replacements = Mapping[str, Sequence[NewMember]]


class OriginalArchive(Protocol):
    def names(self) -> list[str]:
        """The members that are not folders, named as a check names them."""

    def open(self, name: str) -> IO[bytes]: ...

    def write(self, target: Path, replacements: Replacements) -> None: ...


def executable_mode(mode: int) -> int:
    """The permission bits with exec added for everyone who may read."""
    readable = mode & 0o7777 or 0o644
    return readable | 0o500 | (readable & 0o444) >> 2


def copy_bytes(source: IO[bytes], target: IO[bytes], start: int, end: int) -> None:
    source.seek(start)
    for offset in range(start, end, 1 << 20):
        target.write(source.read(min(1 << 20, end - offset)))
