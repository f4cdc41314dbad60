"""Finds the code signatures that archives carry as extended attributes.

codesign keeps the signature of a file that is not Mach-O, such as a .NET library, in attributes.
An archive holds those in an AppleDouble member: `._name` beside the file, or under `__MACOSX/`.
"""

import posixpath

from mac_artifact_check._formats.members import in_app

SIGNATURE_ATTRIBUTE = "com.apple.cs.CodeDirectory"
SIDECAR_HEAD_BYTES = 1 << 16  # the names come first, and macOS bounds their table to this


def sidecar_owner(member: str) -> str:
    """The file in an app whose attributes `member` holds, or nothing if it is no such member."""
    if "/._" not in member or not in_app(member):
        return ""
    folder, _, name = posixpath.normpath(member).removeprefix("__MACOSX/").rpartition("/")
    return f"{folder}/{name[2:]}" if name.startswith("._") else ""


def holds_signature(sidecar_head: bytes) -> bool:
    return SIGNATURE_ATTRIBUTE.encode() + b"\0" in sidecar_head
