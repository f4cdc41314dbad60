"""What opening a file needs, and what reading an archive gives back."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import IO, NamedTuple

from mac_artifact_check._formats.envelopes import Envelope
from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.reader import OpenStream

_ALWAYS_ALLOWED_BYTES = 64 << 20  # small files compress by any ratio, harmlessly


@dataclass
class _Tally:
    """What has been unpacked so far."""

    packed: int = 0
    unpacked: int = 0
    members: int = 0


class Context(NamedTuple):
    limits: Limits
    scratch: Path  # removed when the check ends
    workers: Workers = Workers(1)
    depth: int = 0
    artifact_tally: _Tally | None = None  # of the whole artifact, nested archives included
    archive_tally: _Tally | None = None  # of the archive that is being read

    def counting(self) -> "Context":
        """The context for one more archive, whose size counts with any that hold it."""
        return self._replace(artifact_tally=self.artifact_tally or _Tally(), archive_tally=_Tally())

    def inside(self, name: str) -> "Context":
        """The context for the archive `name`, found in the present one."""
        self.limits.enforce("nesting", self.depth + 1, name)
        return self.counting()._replace(depth=self.depth + 1)

    def scratch_file(self) -> Path:
        descriptor, path = tempfile.mkstemp(dir=self.scratch)
        os.close(descriptor)
        return Path(path)

    def spool(self, stream: IO[bytes]) -> Path:
        """Copy a member to a scratch file, never under its own name."""
        path = self.scratch_file()
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path

    def most_bytes(self, packed: int) -> int:
        """The most that `enforce_size` lets an archive of this size unpack to."""
        by_ratio = (self.limits.expansion + 1) * max(packed, 1) - 1
        return min(self.limits.unpacked_bytes, max(_ALWAYS_ALLOWED_BYTES, by_ratio))

    def enforce_size(self, packed: int, unpacked: int, members: int) -> None:
        """Refuses this archive, or the artifact as a whole, once it is past a limit.

        The figures are this archive's so far, so a reader may call it again as they grow.
        """
        own, whole = self.archive_tally or _Tally(), self.artifact_tally or _Tally()
        whole.packed = whole.packed or packed
        whole.unpacked += max(unpacked - own.unpacked, 0)
        whole.members += max(members - own.members, 0)
        own.unpacked, own.members = max(own.unpacked, unpacked), max(own.members, members)
        subject = "the archive" if whole.unpacked == own.unpacked else "the outermost archive"
        self.limits.enforce("members", whole.members, subject)
        self.limits.enforce("unpacked_bytes", whole.unpacked, subject)
        for before, after in ((packed, unpacked), (whole.packed, whole.unpacked)):
            if after > _ALWAYS_ALLOWED_BYTES:
                self.limits.enforce("expansion", after // max(before, 1), subject)


class Contents(NamedTuple):
    files: list[File]  # with path and name both set to the cleaned member name
    read_member: Callable[[str], bytes]
    spool: Callable[[str], Path]  # a member as a scratch file, to open a nested archive
    opener: Callable[[str], OpenStream]  # a picklable way to stream a member of any size
    folders: frozenset[str] = frozenset()
    envelopes: tuple[Envelope, ...] = ()
    unopened: Mapping[str, str] = MappingProxyType({})  # why not, by the inner container's path
    join_members: Callable[[Iterable[str]], Iterator[bytes]] | None = None  # see read_joined
