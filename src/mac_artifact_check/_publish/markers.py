"""The hidden lines by which our text is found again among other people's."""

from urllib.parse import quote

_OPENING = "<!-- mac-artifact-check"


def marker(kind: str, key: str) -> str:
    return f"{_OPENING}:{kind} {quote(key, safe='')} -->"


def without_markers(markdown: str) -> str:
    """Spoil any marker that an artifact's text brought in, keeping the length."""
    return markdown.replace(_OPENING, "<!-- mac_artifact_check")
