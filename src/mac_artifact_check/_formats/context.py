"""What opening a file needs, and what reading an archive gives back."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._limits import Limits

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

    def spool(self, stream: IO[bytes]) -> Path:
        """Copy a member to a scratch file, never under its own name."""
        descriptor, path = tempfile.mkstemp(dir=self.scratch)
        with os.fdopen(descriptor, "wb") as copy:
            shutil.copyfileobj(stream, copy)
        return Path(path)

    def enforce_size(self, packed: int, unpacked: int, members: int) -> None:
        self.limits.enforce("members", members, "the archive")
        self.limits.enforce("unpacked_bytes", unpacked, "the archive")
        if unpacked > _ALWAYS_ALLOWED_BYTES:
            self.limits.enforce("expansion", unpacked // max(packed, 1), "the archive")


class Contents(NamedTuple):
    files: list[File]  # with path and name both set to the cleaned member name
    read_member: Callable[[str], bytes]
    spool: Callable[[str], Path]  # a member as a scratch file, to open a nested archive
