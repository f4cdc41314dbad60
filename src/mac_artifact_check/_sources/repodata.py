"""One package's records out of a conda channel's index, which is too large to hold in memory."""

import io
import json
import re
import sys
from typing import IO, Any, NamedTuple, cast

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


class Record(NamedTuple):
    subdir: str
    file_name: str
    version: str
    build: str
    build_number: int = 0
    timestamp: int = 0
    digest: Digest | None = None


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
                        found = _scan(text, name, limits)
                except (zstd.ZstdError, EOFError):
                    raise SourceError(f"{channel}{path} is damaged") from None
                return [_record(subdir, *entry) for entry in found.items()]
        return []

    return http.retry_drops(attempt)


def _scan(text: IO[str], name: str, limits: Limits) -> dict[str, Any]:
    """Decode only the values whose key is a file of this package, a window at a time."""
    key = re.compile(rf'"({re.escape(name)}-[^"/-]+-[^"/-]+\.(?:conda|tar\.bz2))"\s*:\s*(?=\{{)')
    found, decoder, seen = {}, json.JSONDecoder(), 0
    window = text.read(_WINDOW)
    if not window.lstrip().startswith("{"):
        raise ValueError
    while window:
        seen += len(window)
        limits.enforce("file_bytes", seen, "the channel's repodata")
        following = text.read(_WINDOW)
        both = window + following
        for match in key.finditer(both, 0, len(window) + 1024):
            if match.start() < len(window):
                found[match[1]] = decoder.raw_decode(both, match.end())[0]
        window = following
    return found


def _record(subdir: str, file_name: str, fields: Any) -> Record:
    _, version, build = re.sub(r"\.(conda|tar\.bz2)$", "", file_name).rsplit("-", 2)
    order = (int(fields.get(key) or 0) for key in ("build_number", "timestamp"))
    return Record(subdir, file_name, version, build, next(order), next(order), Digest.best(fields))
