"""Lists an HFS+ or APFS partition. It is a program, which `volume.py` runs.

The libraries are C code reading untrusted bytes, so a crash or an endless loop must cost only this
process. Each line of output is one member as JSON: its path, mode, link target, whether its
attributes hold a signature, and where its bytes are.
"""

import io
import json
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from mac_artifact_check._formats.attributes import SIGNATURE_ATTRIBUTE
from mac_artifact_check._formats.extent import Extent

LOCKED = 3  # the exit code for an encrypted volume
_CHUNK = 1 << 20
_MEMORY_BYTES = 2 << 30
_LONGEST_PATH = 1024
_COMPRESSION_ATTRIBUTE = "com.apple.decmpfs"
_HELD_ELSEWHERE = b"\5\0\0\0"  # this method keeps the bytes outside the volume
# A Mac hides these: the journal, and the files that hard links lead to.
_PRIVATE = ("HFS+ Private Data", ".HFS+ Private Directory Data", ".journal", ".journal_info_block")


class ListingRequest(NamedTuple):
    file_system: str
    disk: str
    offset: int
    size: int
    copies: str  # the file that takes members whose bytes are compressed or scattered
    most_members: int  # the listing stops just past either of these, for the caller to refuse it
    most_bytes: int


def main(request: ListingRequest) -> None:
    partition = Extent(Path(request.disk), request.offset, request.size)
    total = 0
    with partition.open() as stream, Path(request.copies).open("wb") as copies:
        for count, (path, entry) in enumerate(_walk(_volumes(request.file_system, stream)), 1):
            mode, target, signed, place = entry.file_mode, None, False, None
            if stat.S_ISLNK(mode):
                target = entry.symbolic_link_target or ""
            elif stat.S_ISREG(mode):
                total += entry.size
                if total > request.most_bytes:
                    print(json.dumps([path, mode, None, False, [True, 0, entry.size]]))
                    return
                signed = entry.has_extended_attribute_by_name(SIGNATURE_ATTRIBUTE)
                place = _in_place(entry) or _copied(entry, copies)
            elif not stat.S_ISDIR(mode):
                continue
            print(json.dumps([path, mode, target, signed, place]))
            if count > request.most_members or len(path) > _LONGEST_PATH:
                return


def _volumes(file_system: str, stream: io.BufferedReader) -> list[Any]:
    if file_system == "HFS+":
        import pyfshfs

        return [pyfshfs.open_file_object(stream)]
    import pyfsapfs

    container = pyfsapfs.open_file_object(stream)
    volumes = list(container.volumes)
    if container.is_locked() or any(volume.is_locked() for volume in volumes):
        sys.exit(LOCKED)
    return volumes


def _walk(volumes: list[Any]) -> Iterator[tuple[str, Any]]:
    """Every entry with its path, which starts with its volume's name if there are several."""
    pending = [
        (f"{volume.name}/" if len(volumes) > 1 else "", volume.root_directory) for volume in volumes
    ]
    while pending:
        prefix, folder = pending.pop()
        for entry in folder.sub_file_entries:
            if prefix or not entry.name.strip("\0\r\u2400\u240d").startswith(_PRIVATE):
                yield prefix + entry.name, entry
                if stat.S_ISDIR(entry.file_mode):
                    pending.append((f"{prefix}{entry.name}/", entry))


def _in_place(entry: Any) -> tuple[bool, int, int] | None:
    """Where the bytes lie in the partition, if they are in one piece, as nearly all are."""
    if entry.has_extended_attribute_by_name(_COMPRESSION_ATTRIBUTE) or entry.number_of_extents != 1:
        return None
    offset, size, flags = entry.get_extent(0)
    return (False, offset, entry.size) if size >= entry.size and not flags else None


def _copied(entry: Any, copies: IO[bytes]) -> tuple[bool, int, int] | None:
    start = copies.tell()
    compression = entry.get_extended_attribute_by_name(_COMPRESSION_ATTRIBUTE)
    if compression and compression.read_buffer_at_offset(4, 4) == _HELD_ELSEWHERE:
        return None
    try:
        for offset in range(0, entry.size, _CHUNK):
            copies.write(entry.read_buffer_at_offset(_CHUNK, offset))
    except OSError:
        if compression:
            return None  # by a method that the library lacks
        raise
    return True, start, copies.tell() - start


def limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS may not allow it
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    limit_resources()
    main(ListingRequest(*json.load(sys.stdin)))
