"""Reads the property lists that bundles and signatures hold."""

import plistlib
from typing import Any

Plist = dict[str, Any]


def read_plist(data: bytes) -> Plist | None:
    """Return the dictionary in an XML or binary property list, or None if there is none.

    The XML may have space or zeros around it. It may also lack the declaration by which plistlib
    would recognize it, as it does in every signature from Xcode's cloud signing.
    """
    try:
        if data.startswith(b"bplist"):
            value = plistlib.loads(data)
        else:
            value = plistlib.loads(data.strip(b"\0 \t\r\n"), fmt=plistlib.FMT_XML)
    except Exception:  # plistlib lets a dozen kinds of exception escape on bad input
        return None
    return value if isinstance(value, dict) else None


def text_at(plist: Plist, key: str) -> str:
    """Return the string under `key`, or "" if it is absent or of another type."""
    value = plist.get(key)
    return value if isinstance(value, str) else ""
