"""Lists the files of an installed environment, as they stand on disk."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.stored import StoredMember, contents_of


def list_tree(root: Path, folder: str, context: Context) -> dict[str, StoredMember]:
    """Every file and link under `folder`, by its path from `root`. Nothing is opened yet."""
    members: dict[str, StoredMember] = {}
    pending = [folder]
    for parent in pending:
        for entry in _entries(root / parent):
            path = f"{parent}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                pending += [path] if entry.name != "__pycache__" else []
            elif member := member_at(root, path):
                members[path] = member
        context.limits.enforce("members", len(members), "the environment")
    return members


def member_at(root: Path, path: str) -> StoredMember | None:
    """A link that stays in the tree is kept as one. Some installers link files from their cache."""
    full = root / path
    try:
        status = full.lstat()
        if stat.S_ISLNK(status.st_mode):
            target = full.readlink()
            if not os.path.normpath(Path(path).parent / target).startswith(("..", "/")):
                return StoredMember(path, status.st_mode, symlink=target.as_posix())
            status = full.stat()
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return StoredMember(path, status.st_mode, Extent(full, 0, status.st_size))


def read_members(members: Iterable[StoredMember], context: Context) -> Contents:
    try:
        return contents_of(members, sys.maxsize, context)
    except OSError as failure:
        raise _unreadable(failure) from None


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError as failure:
        raise _unreadable(failure) from None


def _unreadable(failure: OSError) -> UnreadableError:
    return UnreadableError(f"{failure.filename} cannot be read ({failure.strerror})")
