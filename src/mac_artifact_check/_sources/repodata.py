"""One package's records out of a conda channel's index, which is too large to hold in memory."""

import io
import json
import re
import sys
from typing import IO, Any, NamedTuple, cast
from urllib.parse import quote

from mac_artifact_check._clients import http
from mac_artifact_check._errors import SourceError
from mac_artifact_check._limits import Limits
from mac_artifact_check._sources.download import Digest
from mac_artifact_check._sources.registry import Registry

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_WINDOW = 1 << 20  # characters; far more than any one record takes
_BASE_URL = re.compile(r'"base_url"\s*:\s*("[^"]*")')


class Record(NamedTuple):
    subdir: str
    file_name: str
    version: str
    build: str
    build_number: int = 0
    timestamp: int = 0
    digest: Digest | None = None
    base_url: str = ""  # where the index says that its files are, if not beside it

    @property
    def link(self) -> str:
        """The file's address, which may be relative to the channel."""
        is_absolute = "://" in self.base_url or self.base_url.startswith("/")
        folder = self.base_url if is_absolute else f"{self.subdir}/{self.base_url}"
        return f"{folder.rstrip('/')}/{quote(self.file_name)}"


def records(channel: Registry, subdir: str, name: str, limits: Limits) -> list[Record]:
    def attempt() -> list[Record]:
        for path in (f"{subdir}/repodata.json.zst", f"{subdir}/repodata.json"):
            with channel.open(path) as reply, channel.parsing(path):
                if reply is None:
                    continue
                reply.raw.decode_content, reply.raw.auto_close = True, False
                body = cast(IO[bytes], reply.raw)
                try:
                    with io.TextIOWrapper(
                        zstd.ZstdFile(body) if path.endswith(".zst") else body, encoding="utf-8"
                    ) as text:
                        found, base_url = _scan(text, name, limits)
                except EOFError:
                    raise http.cut_short(reply.url) from None
                except zstd.ZstdError:
                    raise SourceError(f"{channel}{path} is damaged") from None
                return [_record(subdir, *entry, base_url) for entry in found.items()]
        return []

    return http.retry_drops(attempt)


def _scan(text: IO[str], name: str, limits: Limits) -> tuple[dict[str, Any], str]:
    """This package's records by file name, and the index's `base_url`, read a window at a time."""
    key = re.compile(rf'"({re.escape(name)}-[^"/-]+-[^"/-]+\.(?:conda|tar\.bz2))"\s*:\s*(?=\{{)')
    found, decoder, seen = {}, json.JSONDecoder(), 0
    base_url = ""
    window = text.read(_WINDOW)
    if not window.lstrip().startswith("{"):
        raise ValueError
    while window:
        seen += len(window)
        limits.enforce("file_bytes", seen, "the channel's repodata")
        following = text.read(_WINDOW)
        both = window + following
        if len(following) < _WINDOW and both.strip() and not both.rstrip().endswith("}"):
            raise EOFError
        for match in key.finditer(both, 0, len(window) + 1024):
            if match.start() < len(window):
                found[match[1]] = decoder.raw_decode(both, match.end())[0]
        if '"base_url"' in both and (given := _BASE_URL.search(both)):
            base_url = json.loads(given[1])
        window = following
    return found, base_url


def _record(subdir: str, file_name: str, fields: Any, base_url: str) -> Record:
    _, version, build = re.sub(r"\.(conda|tar\.bz2)$", "", file_name).rsplit("-", 2)
    order = (int(fields.get(key) or 0) for key in ("build_number", "timestamp"))
    digest = Digest.best(fields)
    return Record(subdir, file_name, version, build, next(order), next(order), digest, base_url)
