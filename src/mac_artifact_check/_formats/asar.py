"""Electron's asar: a JSON index, then the files one after another.

Only its native files matter. Electron copies one out to a temporary folder when it is loaded.
"""

import json
import struct
from collections.abc import Iterator
from typing import Any

from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import HEAD_BYTES, clean_name, sniff
from mac_artifact_check._formats.package import Content
from mac_artifact_check._formats.stored import StoredMember, contents_of
from mac_artifact_check._formats.unsupported import UnsupportedError

_HEADER = struct.Struct("<4xI4xI")  # the sizes of the index with and without its framing


def is_asar(head: bytes) -> bool:
    return head.startswith(b"\4\0\0\0") and head.startswith(b"{", _HEADER.size)


def read_asar(archive: Extent, context: Context) -> Contents:
    framed, size = _HEADER.unpack(archive.part(0, _HEADER.size, "its header").read())
    context.limits.enforce("read_bytes", size, "its index")
    index = archive.part(_HEADER.size, size, "its index").read()
    data = archive.part(8 + framed, archive.size - 8 - framed, "its data")
    try:
        members = list(_native_members(json.loads(index), data, context))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        # An app may carry its own build of Electron, which reads another format.
        raise UnsupportedError("its index cannot be read") from None
    return contents_of(members, archive.size, context)


def _native_members(index: Any, data: Extent, context: Context) -> Iterator[StoredMember]:
    pending, count = [("", index)], 0
    with data.open() as stream:
        while pending:
            prefix, folder = pending.pop()
            count += len(folder["files"])
            context.limits.enforce("members", count, "the archive")
            for name, entry in folder["files"].items():
                if "files" in entry:
                    pending.append((f"{clean_name(prefix + name) or name}/", entry))
                elif "offset" in entry and not entry.get("unpacked"):
                    offset, size = int(entry["offset"]), int(entry["size"])
                    # Some apps list files that are not there, to defeat unpacking tools.
                    if 0 <= offset <= offset + size <= data.size:
                        stream.seek(offset)
                        content = sniff(stream.read(min(size, HEAD_BYTES)))
                        if content is Content.MACHO or name.endswith(".node"):
                            yield StoredMember(prefix + name, None, data.part(offset, size, name))
