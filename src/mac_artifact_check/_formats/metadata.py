"""Reads a package's JSON metadata, in which any field may have any type."""

import json
from collections.abc import Callable
from typing import Any

from mac_artifact_check._errors import UnreadableError


def read_json(read_member: Callable[[str], bytes], member: str) -> dict[str, Any]:
    try:
        value = json.loads(read_member(member))
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"its {member} is not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise UnreadableError(f"its {member} is not a JSON object")
    return value


def strings(value: object) -> list[str]:
    """A field that holds one string or a list of them."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def table(value: object) -> dict[str, str]:
    pairs = value.items() if isinstance(value, dict) else ()
    return {key: each for key, each in pairs if isinstance(each, str)}
