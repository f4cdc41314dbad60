"""Remote bytes to a verified file in the cache."""

import atexit
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from email.message import Message
from pathlib import Path
from typing import NamedTuple

from requests.auth import AuthBase

from mac_artifact_check._clients import http
from mac_artifact_check._clients.addresses import redact
from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import Cache, Download, safe_name
from mac_artifact_check._sources.progress import progress_bar

_ALGORITHMS = ("sha256", "sha512", "sha384", "sha224", "sha1", "md5")  # the preferred first


class Digest(NamedTuple):
    algorithm: str
    hex: str

    @classmethod
    def best(cls, published: Mapping[str, str | None]) -> "Digest | None":
        """The digest to verify, out of hex digests by algorithm."""
        found = ((name, published.get(name)) for name in _ALGORITHMS)
        return next((cls(name, value.strip().lower()) for name, value in found if value), None)

    @classmethod
    def parse(cls, text: str | None) -> "Digest | None":
        """Read `sha256:HEX`."""
        algorithm, _, value = (text or "").partition(":")
        return cls.best({algorithm.lower(): value})


class Stream(NamedTuple):
    """A body on its way, with what the server said of it."""

    chunks: Iterable[bytes]
    size: int | None = None
    content_type: str = ""
    served_name: str = ""
    final_url: str = ""


def download(
    url: str,
    name: str,
    settings: Settings,
    *,
    digest: Digest | None = None,
    size: int | None = None,
    auth: AuthBase | None = None,
    headers: Mapping[str, str] | None = None,
) -> Download:
    """Fetch `url`, or reuse the cached copy where a published `digest` vouches for it.

    A published `size` lets a file past the limit be refused without a request. Raises SourceError
    (http.HttpError, with the status, if the server refused) or LimitError.
    """

    @contextmanager
    def open_stream() -> Iterator[Stream]:
        # Digests cover the stored bytes, and some servers call a .tar.gz "gzip-encoded".
        as_stored = {**(headers or {}), "Accept-Encoding": "identity"}
        with http.get(url, auth=auth, headers=as_stored) as reply:
            said = Message()
            said["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
            yield Stream(
                reply.raw.stream(http.CHUNK_BYTES, decode_content=False),
                reply.raw.length_remaining,
                reply.headers.get("Content-Type", "").partition(";")[0].strip().lower(),
                safe_name(served) if (served := said.get_filename()) else "",
                redact(reply.url),
            )

    settings.limits.enforce("file_bytes", size or 0, safe_name(name))
    key = f"{redact(url)} {digest.algorithm}:{digest.hex}" if digest else None
    return store(open_stream, name, settings, key=key, digest=digest)


def store(
    open_stream: Callable[[], AbstractContextManager[Stream]],
    name: str,
    settings: Settings,
    *,
    key: str | None,
    digest: Digest | None = None,
) -> Download:
    """Cache a stream under `key`, which must change whenever the bytes do."""
    cache, name = Cache(settings), safe_name(name)
    if key and (found := cache.find(key, name)):
        settings.limits.enforce("file_bytes", found.path.stat().st_size, name)
        return found

    def attempt() -> Download:
        with cache.partial() as path, open_stream() as stream:
            # After Ctrl-C the process ends without waiting for this thread.
            atexit.register(path.unlink, missing_ok=True)
            sha256 = _write(stream, path, name, digest, settings)
            return cache.keep(Download(path, sha256, *stream[2:]), name, key)

    try:
        return http.retry_drops(attempt)
    except OSError as failure:
        raise SourceError(f"could not save {name} in the cache: {failure.strerror}") from None


def _write(stream: Stream, path: Path, name: str, digest: Digest | None, settings: Settings) -> str:
    settings.limits.enforce("file_bytes", stream.size or 0, name)
    algorithms = {"sha256", digest.algorithm} if digest else {"sha256"}
    hashes = {each: hashlib.new(each, usedforsecurity=False) for each in algorithms}
    with path.open("wb") as file, progress_bar(name, stream.size, shown=settings.progress) as count:
        for chunk in stream.chunks:
            settings.limits.enforce("file_bytes", file.tell() + len(chunk), name)
            file.write(chunk)
            for running in hashes.values():
                running.update(chunk)
            count(len(chunk))
    if digest and (actual := hashes[digest.algorithm].hexdigest()) != digest.hex:
        raise SourceError(
            f"{name} does not match its published {digest.algorithm} digest: "
            f"expected {ascii(digest.hex[:128])[1:-1]}, downloaded {actual}"
        )
    return hashes["sha256"].hexdigest()
