"""Decodes CodeResources: the list of a bundle's files that its signature seals."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from mac_artifact_check._codesign.plists import read_plist, text_at
from mac_artifact_check._macho.encoding import MalformedError

# A seal's own patterns are never run, so they cannot make a check hang. They need not be:
# Gatekeeper demands the pattern that covers every file, and allows only these to omit any.
_EVERY_FILE = "^.*"
_OMISSIONS = {
    pattern: re.compile(pattern)
    for pattern in (
        r"^(.*/)?\.DS_Store$",
        r"^Info\.plist$",
        r"^PkgInfo$",
        r"^Resources/.*\.lproj/locversion.plist$",
        r"^.*\.lproj/locversion.plist$",  # in a bundle with no Resources folder
    )
}
_HASH_KEYS = {"hash": "sha1", "hash2": "sha256"}


class SealedEntry(NamedTuple):
    """What one path held when the bundle was sealed: nested code, a link or a plain file."""

    requirement: str = ""
    symlink: str = ""
    hashes: Mapping[str, bytes] = {}  # by algorithm
    optional: bool = False


class Seal(NamedTuple):
    entries: Mapping[str, SealedEntry]  # by path from the bundle's base, in composed Unicode
    omissions: tuple[re.Pattern[str], ...]
    is_obsolete: bool  # of the old version, or with rules that Gatekeeper finds too weak

    def omits(self, path: str) -> bool:
        return any(pattern.match(path) for pattern in self.omissions)


def composed(path: str) -> str:
    """Return the path in one Unicode form. HFS+ decomposes names, and macOS treats both alike."""
    return unicodedata.normalize("NFC", path)


def read_seal(data: bytes) -> Seal:
    """Raises MalformedError."""
    if (plist := read_plist(data)) is None:
        raise MalformedError("it is not a property list")
    if "files2" not in plist:
        return Seal({}, (), is_obsolete=True)
    files, rules = plist["files2"], plist.get("rules2")
    if not (isinstance(files, dict) and isinstance(rules, dict)):
        raise MalformedError("it lists no files or no rules")
    omitted = {pattern for pattern, rule in rules.items() if _is_omission(rule)}
    return Seal(
        {composed(str(path)): _entry(value) for path, value in files.items()},
        tuple(compiled for pattern, compiled in _OMISSIONS.items() if pattern in omitted),
        is_obsolete=rules.get(_EVERY_FILE) is not True or not omitted <= _OMISSIONS.keys(),
    )


def _is_omission(rule: Any) -> bool:
    return rule is False or (isinstance(rule, dict) and rule.get("omit") is True)


def _entry(value: Any) -> SealedEntry:
    fields = value if isinstance(value, dict) else {"hash": value}
    return SealedEntry(
        text_at(fields, "requirement"),
        text_at(fields, "symlink"),
        {name: fields[key] for key, name in _HASH_KEYS.items() if key in fields},
        fields.get("optional") is True,
    )
