"""What Gatekeeper finds in each app, program, disk image and installer of a release asset."""

from collections.abc import Sequence
from typing import NamedTuple

from mac_artifact_check._codesign.blobs import CodeFlag
from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._formats.envelopes import DiskImage, Envelope
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._loaders.apps.breaks import Break, Damage
from mac_artifact_check._loaders.apps.bundle import Bundle
from mac_artifact_check._loaders.apps.layout import PACKED, FolderTree, join
from mac_artifact_check._loaders.apps.places import Arrival, is_installed
from mac_artifact_check._loaders.apps.seal import verify_seal
from mac_artifact_check._loaders.apps.signatures import Code, Signatures
from mac_artifact_check._loaders.apps.tickets import Staple, staple_of, verify_envelope
from mac_artifact_check._macho.facts import SignatureState
from mac_artifact_check._model import SignedKind, Signing

# Gatekeeper lets these pass, a Developer ID only if the code is notarized as well.
ACCEPTED = (
    SignerKind.DEVELOPER_ID,
    SignerKind.DEVELOPER_ID_INSTALLER,
    SignerKind.APP_STORE,
    SignerKind.APPLE,
)
_STAPLED_TICKET = "CodeResources"  # beside Info.plist; the seal is the one in _CodeSignature


class SignedItem(NamedTuple):
    kind: SignedKind
    path: str  # empty for a disk image or an installer that is the artifact itself
    signer: Signer
    staple: Staple
    arrival: Arrival = Arrival.DOWNLOADED
    is_hardened: bool = False
    breaks: Sequence[Break] = ()
    unverified: Sequence[str] = ()
    unaccepted: Sequence[str] = ()  # nested code whose signer Gatekeeper does not accept

    def summary(self) -> Signing:
        signer, is_stapled = self.signer, self.staple is Staple.MATCHES
        who = (signer.kind.value, signer.name, signer.team)
        return Signing(self.path, self.kind, *who, self.is_hardened, is_stapled)


class Gatekeeper:
    def __init__(self, package: Package, signatures: Signatures) -> None:
        self._package, self._signatures = package, signatures
        self._envelopes = [(each, verify_envelope(each)) for each in package.envelopes]

    def envelopes(self) -> list[SignedItem]:
        found = []
        for envelope, (signer, cdhash, ticket) in self._envelopes:
            path = envelope.prefix.removesuffix(f"{PACKED}/")
            breaks = [Break(Damage.CODE_CHANGED, path)] if signer.kind is SignerKind.INVALID else []
            staple = staple_of(cdhash, ticket, self._tickets_around(path))
            found.append(SignedItem(_kind(envelope), path, signer, staple, breaks=breaks))
        return found

    def app(self, app: Bundle, layout: FolderTree, arrival: Arrival) -> SignedItem:
        seal = verify_seal(app, self._package, layout, self._signatures)
        file = layout.files.get(join(app.base, _STAPLED_TICKET))
        is_ticket = file and file.symlink is None and file.content is not Content.UNKNOWN
        ticket = self._package.read(file.path) if file and is_ticket else b""
        if not ticket.startswith(b"s8ch"):  # old apps keep a link to their seal there, or a copy
            ticket = b""
        code = self._signatures.of_bundle(app, layout)
        return self._signed("app", app.root, code, ticket)._replace(
            arrival=arrival,
            breaks=seal.breaks,
            unverified=seal.unverified,
            unaccepted=[path for path, nested in seal.nested.items() if not self._accepts(nested)],
        )

    def program(self, file: File) -> SignedItem:
        arrival = (
            Arrival.INSTALLED if is_installed(file.path, self._package) else Arrival.DOWNLOADED
        )
        signature = file.arm64.signature if file.arm64 else None
        is_plain = signature and not (signature.has_certificate or signature.restricts)
        if (
            signature and is_plain and signature.state is SignatureState.VALID
        ):  # most are: no reading
            return SignedItem("program", file.path, Signer(SignerKind.AD_HOC), Staple.NONE, arrival)
        code = self._signatures.of_file(file)
        return self._signed("program", file.path, code, b"")._replace(arrival=arrival)

    def _signed(self, kind: SignedKind, path: str, code: Code, ticket: bytes) -> SignedItem:
        signer = self._signatures.signer(code[0]) if code else Signer(SignerKind.UNSIGNED)
        if not (code and (signature := code[0].signature)):
            return SignedItem(kind, path, signer, Staple.NONE)
        staple = staple_of(signature.best.cdhash, ticket, self._tickets_around(path))
        return SignedItem(kind, path, signer, staple, is_hardened=signature.has(CodeFlag.HARDENED))

    def _accepts(self, code: Code) -> bool:
        known = (*ACCEPTED, SignerKind.UNKNOWN, SignerKind.INVALID)  # the last is a broken seal
        return all(self._signatures.signer(each).kind in known for each in code)

    def _tickets_around(self, path: str) -> list[bytes]:
        return [signed.ticket for each, signed in self._envelopes if path.startswith(each.prefix)]


def _kind(envelope: Envelope) -> SignedKind:
    return "disk-image" if isinstance(envelope, DiskImage) else "installer"
