"""Reads the property lists that bundles and signatures hold."""

import plistlib
from typing import Any

Plist = dict[str, Any]


def read_plist(data: bytes) -> Plist | None:
    """Return the dictionary in an XML or binary property list, or None if there is none."""
    try:
        # Apple's parser allows space around the XML, and some signers pad it with zeros.
        value = plistlib.loads(data if data.startswith(b"bplist") else data.strip(b"\0 \t\r\n"))
    except Exception:  # plistlib lets a dozen kinds of exception escape on bad input
        return None
    return value if isinstance(value, dict) else None


def text_at(plist: Plist, key: str) -> str:
    """Return the string under `key`, or "" if it is absent or of another type."""
    value = plist.get(key)
    return value if isinstance(value, str) else ""
