"""What findings call an app, a disk image or an installer, and whoever signed it."""

from posixpath import basename

from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._loaders.apps.downloads import SignedItem
from mac_artifact_check._rules.core.inspection import Inspection

NOT_VERIFIED = (
    "Apple could not verify “{name}” is free of malware that may harm your Mac or compromise your "
    "privacy."
)
_SIGNED = {
    SignerKind.UNSIGNED: "is not signed",
    SignerKind.AD_HOC: "is signed ad hoc, without a certificate",
    SignerKind.OTHER: "is signed by “{name}”, which is not a Developer ID",
    SignerKind.DEVELOPMENT: "is signed by “{name}”, which is only for development",
    SignerKind.DISTRIBUTION: "is signed by “{name}”, which is only for uploads to the App Store",
    SignerKind.DEVELOPER_ID_INSTALLER: "is signed by “{name}”, which is only for installers",
    SignerKind.INVALID: "has a signature that does not verify",
}


def title(download: SignedItem) -> str:
    return download.path or f"the {download.kind.replace('-', ' ')}"


def dialog_name(download: SignedItem, inspection: Inspection) -> str:
    """Return the name that macOS shows in its dialogs."""
    return basename(download.path or inspection.package.origin.name).removesuffix(".app")


def how_signed(signer: Signer) -> str:
    """Return the end of a sentence about code that Gatekeeper does not accept."""
    if signer.kind is SignerKind.OTHER and not signer.chain.from_apple:
        return f"is signed with a certificate that Apple did not issue (“{signer.name}”)"
    return _SIGNED[signer.kind].format(name=signer.name)
