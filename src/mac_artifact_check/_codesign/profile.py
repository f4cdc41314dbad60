"""Reads a provisioning profile: Apple's permission for an app to use restricted entitlements."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from mac_artifact_check._codesign.cms import content_of
from mac_artifact_check._codesign.plists import Plist, read_plist
from mac_artifact_check._macho.encoding import MalformedError


class Profile(NamedTuple):
    entitlements: Plist
    certificates: tuple[bytes, ...]  # those that may sign with it
    expires: datetime | None

    def grants(self, key: str, claimed: Any) -> bool:
        """Say whether the profile allows this value. It may end a string with a wildcard."""
        if key not in self.entitlements:
            return False
        allowed = _strings(self.entitlements[key])
        exact = set(allowed)
        prefixes = tuple(each[:-1] for each in allowed if each.endswith("*"))
        return all(each in exact or each.startswith(prefixes) for each in _strings(claimed))


def read_profile(data: bytes) -> Profile:
    """Raises MalformedError."""
    plist = read_plist(content_of(data)) or {}
    entitlements, expires = plist.get("Entitlements"), plist.get("ExpirationDate")
    certificates = plist.get("DeveloperCertificates", [])
    if not (isinstance(entitlements, dict) and isinstance(certificates, list)):
        raise MalformedError("the profile lists no entitlements")
    expires = expires.replace(tzinfo=UTC) if isinstance(expires, datetime) else None
    return Profile(entitlements, tuple(certificates), expires)


def _strings(value: Any) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
