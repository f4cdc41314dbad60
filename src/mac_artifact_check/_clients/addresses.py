"""Web addresses as text: where they point, and how to print them without their secrets."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from mac_artifact_check._text import printable


def redact(url: str) -> str:
    """The address without its user, password, query and fragment, any of which can be a secret."""
    # The first branch takes passwords with an unescaped `/`, `?` or `#`, which parsers misread.
    url = re.sub(r"(?<=://)(?:[^/?#@:\[]*:(?![0-9]+/).*|[^/?#]*)@", "", url, count=1, flags=re.S)
    url = re.sub(r"/t/[\w-]{20,}(?=/|$)", "/t/***", url)  # where conda channels keep a token
    return printable(re.split(r"[?#]", url)[0])


def same_origin(first: str, second: str) -> bool:
    def origin(url: str) -> tuple[str, str | None, int]:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)

    try:
        return origin(first) == origin(second)
    except ValueError:
        return False


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
