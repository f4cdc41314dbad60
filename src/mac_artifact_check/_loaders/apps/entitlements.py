"""Finds the entitlements that a program claims without Apple's permission."""

from collections.abc import Iterator
from datetime import UTC, datetime

from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._codesign.plists import Plist
from mac_artifact_check._extras import need_extra
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.apps.obstacles import Blocked, Obstacle
from mac_artifact_check._macho.encoding import MalformedError

# Restricted on paper, but it is not known whether they alone stop a launch.
_IDENTIFIERS = ("com.apple.application-identifier", "com.apple.developer.team-identifier")
# Apple's list is open-ended, so these are only the keys that are known to need a profile.
_RESTRICTED = ("keychain-access-groups", "com.apple.developer.", *_IDENTIFIERS)


def restricted(entitlements: Plist) -> Plist:
    return {key: value for key, value in entitlements.items() if str(key).startswith(_RESTRICTED)}


def ungranted(claimed: Plist, program: File, signer: Signer, package: Package) -> Iterator[Blocked]:
    """Hold restricted entitlements to the provisioning profile of the program's own bundle."""
    if signer.kind in (SignerKind.APP_STORE, SignerKind.APPLE):
        return
    bundle = program.path.rpartition("/Contents/")[0]
    if file := package.files.get(f"{bundle}/Contents/embedded.provisionprofile"):
        need_extra("signing")
        from mac_artifact_check._codesign.profile import read_profile

        try:
            profile = read_profile(package.read(file.path))
        except MalformedError:
            yield Blocked(Obstacle.PROFILE_UNREADABLE, (file.name,))
            return
        claimed = {key: value for key, value in claimed.items() if not profile.grants(key, value)}
        if profile.expires and profile.expires < datetime.now(UTC):
            yield Blocked(Obstacle.PROFILE_EXPIRED, (file.name,))
        elif not any(leaf.der in profile.certificates for leaf in signer.chain.certificates[:1]):
            yield Blocked(Obstacle.PROFILE_FOR_OTHERS, (file.name,))
    if fatal := tuple(key for key in claimed if key not in _IDENTIFIERS):
        yield Blocked(Obstacle.UNGRANTED, fatal)
    elif claimed:
        yield Blocked(Obstacle.UNGRANTED_IDENTIFIER, tuple(claimed))
