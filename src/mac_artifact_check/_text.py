"""Helpers for putting an artifact's text into sentences and shell lines."""

import json
import re
import shlex
from collections.abc import Iterable

_LISTED = 4
# A version, a Python tag or a repair tool's hash. Digits inside a word (arm64) are kept.
_VERSION = re.compile(
    r"(?<=cpython-)\d+t?|-[0-9a-f]{8}\b|(?<=[-.])\d+\b(?!\.\d)"
    r"|\d+(?:\.\d+)+(?:(?:[-.]?(?:snapshot|final|alpha|beta|rc|dev|post)|[ab](?=\d))\d*\b)*",
    re.IGNORECASE,
)


def decoded(content: bytes) -> str:
    """The text of a file as people save it: UTF-8 with or without a mark, UTF-16 or UTF-32."""
    return content.decode(json.detect_encoding(content), errors="replace")


def printable(text: str) -> str:
    """Spell out control and invisible characters, so that the text stays on its line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shell_word(text: str) -> str:
    """Quote text as one shell word on one line."""
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in text.encode(errors="replace")) + "'"


def shell_path(path: str) -> str:
    """Quote a path so that no command takes it for an option or a response file."""
    return shell_word(f"./{path}" if path.startswith(("-", "@")) else path)


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    return upper_first(clause) + ("" if clause.endswith((".", ":")) else ".")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Iterable[str]) -> str:
    """The names as a phrase. Of a long list, the first few and how many more there are."""
    unique = list(dict.fromkeys(names))
    if len(unique) > _LISTED:
        return f"{', '.join(unique[: _LISTED - 1])} and {len(unique) - _LISTED + 1} more"
    return " and ".join(filter(None, (", ".join(unique[:-1]), *unique[-1:])))


def without_versions(text: str) -> str:
    """A name or path as it would be spelled in any release."""
    return _VERSION.sub("", text)
