"""Reads a `.app` folder on this machine as if it were an archive that holds it."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from mac_artifact_check._formats.attributes import SIGNATURE_ATTRIBUTE
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.stored import StoredMember, contents_of


def read_app_folder(folder: Path, name: str, context: Context) -> Contents:
    # Nothing is packed, so no size can be too large a multiple of the packed size.
    return contents_of(_members(folder, name), sys.maxsize, context)


def _members(folder: Path, name: str) -> Iterator[StoredMember]:
    """Links are listed and never followed; pipes and devices are left out."""
    pending = [(folder, name)]
    while pending:
        folder, prefix = pending.pop()
        for path in sorted(folder.iterdir()):
            status, member = path.lstat(), f"{prefix}/{_text(path.name)}"
            if stat.S_ISLNK(mode := status.st_mode):
                yield StoredMember(member, mode, symlink=_text(os.readlink(path)))  # noqa: PTH115
            elif stat.S_ISDIR(mode):
                yield StoredMember(member, mode)
                pending.append((path, member))
            elif stat.S_ISREG(mode):
                data = Extent(path, 0, status.st_size)
                yield StoredMember(member, mode, data, None, _signed_by_attributes(path))


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _signed_by_attributes(path: Path) -> bool:
    """Only a Mac keeps such attributes, and Python has no call for them there."""
    if sys.platform != "darwin":
        return False
    from ctypes import CDLL, c_size_t

    name = SIGNATURE_ATTRIBUTE.encode()
    return bool(CDLL(None).getxattr(os.fsencode(path), name, None, c_size_t(0), 0, 0) > 0)
