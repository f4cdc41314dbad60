"""Downloads on disk, filed by content and put in place atomically, so that runs can share them.

`files/SHA256/NAME` holds the bytes; `keys/HASH.json` says which bytes an address once gave.
A file's modification time is when it was last used, and the longest unused are removed first.
"""

import atexit
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.local import sha256_of
from mac_artifact_check._text import printable

_RESOLVER = "resolver-cache"
_OURS = ("files/*/*", "keys/*.json", "partial/*")
_HEX = re.compile(r"[0-9a-f]{32,64}")  # --cache-dir may name a folder that holds other files too
_used_folders: set[Path] = set()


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


def resolver_folder(settings: Settings) -> Path:
    """Where uv keeps index pages and metadata. It counts towards the limit, and goes as a whole."""
    return cache_folder(settings) / _RESOLVER


def trim_cache(settings: Settings) -> None:
    """Bring the cache within its limit. It does nothing after a check that used no cache."""
    while _used_folders:
        folder, entries = _used_folders.pop(), []
        for path in (path for pattern in _OURS for path in folder.glob(pattern)):
            with suppress(OSError):  # another run may be trimming too
                if _HEX.fullmatch(path.parent.name) or _HEX.fullmatch(path.stem):
                    status = path.stat()
                    entries.append((status.st_mtime, status.st_size, path))
        excess = sum(size for _, size, _ in entries) - settings.limits.cache_bytes
        with suppress(OSError):
            if excess + sum(path.lstat().st_size for path in (folder / _RESOLVER).rglob("*")) > 0:
                shutil.rmtree(folder / _RESOLVER)
        for _, size, path in sorted(entries):
            if excess <= 0:
                break
            with suppress(OSError):
                path.unlink()
                excess -= size
                if _HEX.fullmatch(path.parent.name):
                    path.parent.rmdir()


def _mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


class Cache:
    def __init__(self, settings: Settings) -> None:
        self._folder = cache_folder(settings)
        _used_folders.add(self._folder)

    def find(self, key: str, name: str) -> Download | None:
        """The file kept under `key`, if its bytes are still the ones that were verified."""
        try:
            sha256, *served = json.loads(self._key_path(key).read_bytes())
            found = Download(self._file_path(sha256, name), sha256, *served)
            if sha256_of(found.path) != sha256:
                return None
        except (OSError, ValueError, TypeError, SourceError):
            return None
        _mark_used(found.path)
        _mark_used(self._key_path(key))
        return found

    def knows(self, fact: str) -> bool:
        """Whether an earlier run noted this fact."""
        _mark_used(self._key_path(fact))
        return self._key_path(fact).exists()

    def note(self, fact: str) -> None:
        with suppress(OSError):  # a fact that is lost is worked out again
            self._key_path(fact).write_text("null", encoding="ascii")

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
            self.file_under(key, written)
        return written._replace(path=path)

    def file_under(self, key: str, kept: Download) -> None:
        """Let `find` give a file that is already in place for this key."""
        with self.partial() as record:
            record.write_text(json.dumps(kept[1:]), encoding="ascii")
            record.replace(self._key_path(key))

    def _file_path(self, sha256: str, name: str) -> Path:
        return self._folder / "files" / sha256 / safe_name(name)

    def _key_path(self, key: str) -> Path:
        return self._folder / "keys" / f"{hashlib.sha256(ascii(key).encode()).hexdigest()}.json"
