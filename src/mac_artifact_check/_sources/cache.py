"""Downloads on disk, filed by content and put in place atomically, so that runs can share them.

`files/SHA256/NAME` holds the bytes; `keys/HASH.json` says which bytes an address once gave.
"""

import atexit
import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.local import sha256_of
from mac_artifact_check._text import printable


class Download(NamedTuple):
    path: Path
    sha256: str
    # What the server said of it, all untrusted:
    content_type: str = ""  # in lower case, without parameters
    served_name: str = ""  # from Content-Disposition
    final_url: str = ""  # after redirects, redacted


def safe_name(name: str) -> str:
    """A server's name for a file as one printable path component, its suffix kept."""
    last = name.replace("\\", "/").rpartition("/")[2]
    last = "".join(c if c.isprintable() else "_" for c in last).strip()
    return last.encode()[-240:].decode(errors="ignore") if last.strip(".") else "download"


def cache_folder(settings: Settings) -> Path:
    chosen = settings.cache_dir or os.environ.get("MAC_ARTIFACT_CHECK_CACHE", "").strip()
    try:
        folder = Path(chosen).expanduser() if chosen else _user_cache() / "mac-artifact-check"
        for part in ("files", "keys", "partial"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder / "partial").close()
    except (OSError, RuntimeError) as failure:
        if not chosen:  # containers often have no home folder, or a read-only one
            return cache_folder(Settings(cache_dir=_temporary_folder()))
        reason = getattr(failure, "strerror", failure)
        raise SourceError(f"cannot use {printable(str(chosen))} as the cache: {reason}") from None
    return folder.absolute()


def _user_cache() -> Path:
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual).expanduser()


@cache
def _temporary_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="mac-artifact-check-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class Cache:
    def __init__(self, settings: Settings) -> None:
        self._folder = cache_folder(settings)

    def find(self, key: str, name: str) -> Download | None:
        """The file kept under `key`, if its bytes are still the ones that were verified."""
        try:
            sha256, *served = json.loads(self._key_path(key).read_bytes())
            found = Download(self._file_path(sha256, name), sha256, *served)
            return found if sha256_of(found.path) == sha256 else None
        except (OSError, ValueError, TypeError, SourceError):
            return None

    @contextmanager
    def partial(self) -> Iterator[Path]:
        """A path of this thread's own to write to, gone afterwards unless it was kept."""
        path = self._folder / "partial" / os.urandom(16).hex()
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def keep(self, written: Download, name: str, key: str | None) -> Download:
        """Move a verified file into place. Without a key it is never found again."""
        path = self._file_path(written.sha256, name)
        path.parent.mkdir(exist_ok=True)
        written.path.replace(path)
        if key:
            with self.partial() as record:
                record.write_text(json.dumps(written[1:]), encoding="ascii")
                record.replace(self._key_path(key))
        return written._replace(path=path)

    def _file_path(self, sha256: str, name: str) -> Path:
        return self._folder / "files" / sha256 / safe_name(name)

    def _key_path(self, key: str) -> Path:
        return self._folder / "keys" / f"{hashlib.sha256(ascii(key).encode()).hexdigest()}.json"
