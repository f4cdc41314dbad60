"""What opening a file needs, and what reading an archive gives back."""

import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import IO, NamedTuple

from mac_artifact_check._formats.envelopes import Envelope
from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.reader import OpenStream

_ALWAYS_ALLOWED_BYTES = 64 << 20  # small files compress by any ratio, harmlessly


class Context(NamedTuple):
    limits: Limits
    scratch: Path  # removed when the check ends
    workers: Workers = Workers(1)
    depth: int = 0

    def inside(self, name: str) -> "Context":
        """The context for the archive `name`, found in the present one."""
        self.limits.enforce("nesting", self.depth + 1, name)
        return self._replace(depth=self.depth + 1)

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
        self.limits.enforce("members", members, "the archive")
        self.limits.enforce("unpacked_bytes", unpacked, "the archive")
        if unpacked > _ALWAYS_ALLOWED_BYTES:
            self.limits.enforce("expansion", unpacked // max(packed, 1), "the archive")


class Contents(NamedTuple):
    files: list[File]  # with path and name both set to the cleaned member name
    read_member: Callable[[str], bytes]
    spool: Callable[[str], Path]  # a member as a scratch file, to open a nested archive
    opener: Callable[[str], OpenStream]  # a picklable way to stream a member of any size
    folders: frozenset[str] = frozenset()
    envelopes: tuple[Envelope, ...] = ()
    unopened: Mapping[str, str] = MappingProxyType({})  # why not, by the inner container's path
