"""Reads the members of an HFS+ or APFS partition, by running `lister.py` on it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.dmg import lister
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.stored import StoredMember
from mac_artifact_check._formats.unsupported import UnsupportedError

_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
_LEAST_SECONDS = 20
_SLOWEST_BYTES_A_SECOND = 500_000  # of the image as packed; real ones are read 100 times faster


def list_partition(
    file_system: str, partition: Extent, packed: int, context: Context
) -> Iterator[StoredMember]:
    """`packed` is the size of the image, which bounds the time and the bytes that it may take."""
    copies = context.scratch_file()
    request = lister.ListingRequest(
        file_system,
        str(partition.path),
        partition.offset,
        partition.size,
        str(copies),
        context.limits.members,
        context.most_bytes(packed),
    )
    for line in _run(request, _LEAST_SECONDS + packed / _SLOWEST_BYTES_A_SECOND):
        path, mode, target, signed, place = json.loads(line)
        data = None
        if place:
            copied, offset, size = place
            data = Extent(copies, offset, size) if copied else partition.part(offset, size, path)
        yield StoredMember(path, mode, data, target, signed)


def _run(request: lister.ListingRequest, seconds: float) -> list[bytes]:
    command = [sys.executable, "-s", "-P", "-m", lister.__name__]
    # It finds the modules that this process does, and inherits none of its tokens.
    environment = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    damaged = f"it is damaged: its {request.file_system} file system cannot be read"
    try:
        done = subprocess.run(
            command,
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=seconds,
            env=environment,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"{damaged} in {seconds:.0f} seconds") from None
    if done.returncode == lister.LOCKED:
        raise UnsupportedError("it is encrypted")
    if done.returncode:
        # The libraries' errors are long chains, of which the first link is the cause.
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line.partition(". ")[0][:200] or f"the reader ended with {done.returncode}"
        raise UnreadableError(f"{damaged} ({cause})")
    return done.stdout.splitlines()
