"""A Mac app on this machine: a folder that is one artifact."""

import hashlib
import os
import stat
from pathlib import Path

from mac_artifact_check._limits import Limits
from mac_artifact_check._text import printable


def is_app(path: Path) -> bool:
    """Whether it is a Mac app. The name is not enough: `com.example.app` may be any folder."""
    return path.name.endswith(".app") and os.path.isdir(path / "Contents")  # noqa: PTH112


def app_digest(app: Path, limits: Limits) -> str:
    """A SHA-256 over the names, modes, links and bytes in it, which identifies it in reports."""
    whole, pending, count, size = hashlib.sha256(), [app], 0, 0
    while pending:
        for path in sorted(pending.pop().iterdir()):
            status, content = path.lstat(), b""
            count, size = count + 1, size + status.st_size
            limits.enforce("members", count, printable(app.name))
            limits.enforce("unpacked_bytes", size, printable(app.name))
            if stat.S_ISDIR(status.st_mode):
                pending.append(path)
            elif stat.S_ISLNK(status.st_mode):
                content = os.fsencode(path.readlink())
            elif stat.S_ISREG(status.st_mode):
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").hexdigest().encode()
            name, kind = os.fsencode(path.relative_to(app)), status.st_mode & 0o170100
            whole.update(b"%b\0%o\0%b\0" % (name, kind, content))
    return whole.hexdigest()
