"""Reads the signatures of a package's files, each at most once."""

from functools import cache
from posixpath import basename

from mac_artifact_check._codesign.blobs import PART_NAMES, CodeSignature, read_loose_signature
from mac_artifact_check._codesign.code import SignedSlice, pages_match, read_code
from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._codesign.signer import signer_of
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders.apps.bundle import Bundle
from mac_artifact_check._loaders.apps.layout import FolderTree, join
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import SignatureState

SIGNATURE_FOLDER = "_CodeSignature"
Code = tuple[SignedSlice, ...]  # the slice that an Apple Silicon Mac prefers comes first


class Signatures:
    def __init__(self, package: Package, limits: Limits) -> None:
        self._package, self._limits = package, limits
        self._read = cache(self._read_macho)
        self._signers: dict[tuple[bytes, ...], Signer] = {}

    def of_file(self, file: File) -> Code:
        """Return a Mach-O file's slices, without the PowerPC ones that Gatekeeper passes over."""
        return self._read(file.path) if file.macho else ()

    def of_bundle(self, bundle: Bundle, layout: FolderTree) -> Code:
        """Return the bundle's signature. Without a Mach-O file to hold it, it lies in a folder."""
        main = bundle.executable or bundle.info_file
        if main is None or main.macho:
            return self.of_file(main) if main else ()
        parts = {
            basename(path): self._package.read(path)
            for path in layout.children(join(bundle.base, SIGNATURE_FOLDER))
            if basename(path) in PART_NAMES and path in layout.files
        }
        if not parts:
            return (SignedSlice("", None),)
        try:
            signature = read_loose_signature(parts)
        except MalformedError:
            return (SignedSlice("", None, intact=False),)
        with self._package.opener(main.path)() as stream:
            intact = signature.parts_match and pages_match(stream, main.size, signature.directories)
        return (SignedSlice("", signature, intact),)

    def native(self, file: File) -> CodeSignature | None:
        """Return the signature that counts when an Apple Silicon Mac runs the file."""
        code = self.of_file(file)
        return code[0].signature if code else None

    def signer(self, signed: SignedSlice) -> Signer:
        if not (signature := signed.signature):
            return Signer(SignerKind.UNSIGNED if signed.intact else SignerKind.INVALID)
        key = (signature.cms, *(directory.cdhash for directory in signature.directories))
        if key not in self._signers:
            self._signers[key] = signer_of(signature)
        signer = self._signers[key]
        return signer if signed.intact else signer._replace(kind=SignerKind.INVALID)

    def signer_of_file(self, file: File) -> Signer:
        code = self.of_file(file)
        return self.signer(code[0]) if code else Signer(SignerKind.UNKNOWN)

    def _read_macho(self, path: str) -> Code:
        file = self._package.files[path]
        image = file.arm64
        is_valid = image and image.signature.state is SignatureState.VALID
        verified = image.architecture if image and is_valid else ""
        code = read_code(self._package.opener(path), file.size, self._limits, verified)
        kept = [each for each in code if not each.architecture.startswith("ppc")]
        return tuple(sorted(kept, key=lambda each: each.architecture))  # arm64 sorts first
