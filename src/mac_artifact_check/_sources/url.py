"""`https://HOST/PATH[#sha256=HEX]`."""

import re
from urllib.parse import unquote

from mac_artifact_check._clients.addresses import is_loopback, redact
from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import Download, safe_name
from mac_artifact_check._sources.download import Digest, download
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile


def resolve(spec: str, settings: Settings) -> Resolution:
    url, _, fragment = spec.partition("#")
    shown = redact(spec)
    if url.startswith("http:") and not is_loopback(url):
        raise SourceError(f"{shown} is plain http, which anyone on the way can change; use https")
    if fragment and not re.fullmatch(r"sha256=[0-9a-f]{64}", fragment, re.I):
        raise SourceError(f"what follows {shown}# must be sha256= and 64 hex digits")
    digest = Digest("sha256", fragment[-64:].lower()) if fragment else None
    name = _last_part(shown)

    def fetch() -> list[LocalFile]:
        got = download(url, name, settings, digest=digest)
        if _is_web_page(got):
            raise SourceError(f"{shown} gave a web page, not a file; does it need a login?")
        redirected = name if "." in name else _last_part(got.final_url)
        best = got.served_name or (redirected if "." in redirected else name)
        return [LocalFile(got.path, best, got.sha256, has_modes=False)]

    return Resolution([SourceFile(name, fetch, digest.hex if digest else None)])


def _last_part(url: str) -> str:
    return safe_name(unquote(url.rstrip("/").rpartition("/")[2]))


def _is_web_page(got: Download) -> bool:
    with got.path.open("rb") as file:
        return got.content_type == "text/html" and file.read(1024).lstrip().startswith(b"<")
