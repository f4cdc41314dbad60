"""Web addresses as text: where they point, and how to print them without their secrets."""

import re
from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from mac_artifact_check._text import printable


def redact(url: str) -> str:
    """The address without its user, password, query and fragment, any of which can be a secret."""
    # The second branch takes passwords with an unescaped `/`, `?` or `#`, which parsers misread.
    url = re.sub(
        r"(?:(?<=://)|^(?!.*://))(?:[^/?#]*|[^/?#:\[]*:(?![0-9]+[/?#])[^@]*)@", "", url, count=1
    )
    url = re.sub(r"/t/[\w-]{20,}(?=/|$)", "/t/***", url)  # where conda channels keep a token
    return printable(re.split(r"[?#]", url)[0])


def rewrite_qualifier_addresses(purl: str, rewrite: Callable[[str], str]) -> str:
    """Change the addresses in a package URL, which people paste in both escaped and as they are."""

    def replace(match: re.Match[str]) -> str:
        return match[1] + rewrite(match[2] if "@" in match[2] else unquote(match[2]))

    # A pasted address can hold an `&`, so it ends only at a qualifier that we know.
    end = r"(?=&(?:build|channel|classifier|file_name|repository_url|subdir|type)=|\Z)"
    start = r"(?<=[?&])(repository_url=|channel=|\w+=(?=https?[:%]))"
    return re.sub(f"{start}(.*?){end}", replace, purl, flags=re.I | re.S)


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
