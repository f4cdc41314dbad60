"""Reads thousands of small zip members at once, such as the classes of a fat jar.

A deflated member is a gzip member without its header and trailer. With those put back, one call
inflates and checks a whole run of them, and leaves the GIL to other threads meanwhile.
"""

import io
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import IO, NamedTuple

from isal import igzip, igzip_lib

from mac_artifact_check._formats.workers import Workers, in_order
from mac_artifact_check._formats.zip_stream import ZipMember

_GZIP_HEADER = b"\x1f\x8b\x08".ljust(10, b"\0")
_GZIP_TRAILER = struct.Struct("<2I")
_RUN_BYTES = 4 << 20


class _MemberRun(NamedTuple):
    members: list[ZipMember]
    gzipped: bytes  # empty unless they are small and deflated


def read_joined(path: Path, members: Iterable[ZipMember], workers: Workers) -> Iterator[bytes]:
    """Yield the members' bytes in order, in pieces that each end where a member does."""
    with path.open("rb") as archive:
        runs = (
            _MemberRun(batch, _gzipped(archive, batch) if is_small else b"")
            for is_small, alike in groupby(members, attrgetter("is_small"))
            for batch in in_order(alike, _RUN_BYTES)
        )
        yield from workers.in_threads(_inflate, runs)


def _gzipped(archive: IO[bytes], members: list[ZipMember]) -> bytes:
    parts: list[bytes] = []
    for member in members:
        parts += _GZIP_HEADER, member.packed(archive), _GZIP_TRAILER.pack(member.crc, member.size)
    return b"".join(parts)


def _inflate(run: _MemberRun) -> bytes:
    size = sum(member.size for member in run.members)
    with suppress(igzip.BadGzipFile, EOFError, igzip_lib.IsalError):  # type: ignore[arg-type]
        stream: IO[bytes] = igzip.open(io.BytesIO(run.gzipped))  # type: ignore[no-untyped-call]
        data = stream.read(size + 1)  # one byte more, so that it checks the last trailer
        if len(data) == size:
            return data
    return b"".join(member.read() for member in run.members)  # this names the one that is damaged
