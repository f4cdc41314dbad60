"""Finds the entitlements that a program claims without Apple's permission."""

from collections.abc import Iterator
from datetime import UTC, datetime

from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._codesign.plists import Plist
from mac_artifact_check._extras import need_extra
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.apps.restrictions import Blocked, Restriction
from mac_artifact_check._macho.encoding import MalformedError

# Apple's list is open-ended, so these are only the keys that are known to need a profile. On paper
# com.apple.application-identifier does too, but Sparkle's updater claims it without one, and runs.
_RESTRICTED = ("keychain-access-groups", "com.apple.developer.")
_TEAM = "com.apple.developer.team-identifier"  # it is not known whether this alone stops a launch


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
            yield Blocked(Restriction.PROFILE_UNREADABLE, (file.name,))
            return
        claimed = {key: value for key, value in claimed.items() if not profile.grants(key, value)}
        if profile.expires and profile.expires < datetime.now(UTC):
            yield Blocked(Restriction.PROFILE_EXPIRED, (file.name,))
        elif not any(leaf.der in profile.certificates for leaf in signer.chain.certificates[:1]):
            yield Blocked(Restriction.PROFILE_FOR_OTHERS, (file.name,))
    if fatal := tuple(key for key in claimed if key != _TEAM):
        yield Blocked(Restriction.UNGRANTED, fatal)
    elif claimed:
        yield Blocked(Restriction.UNGRANTED_IDENTIFIER, tuple(claimed))
