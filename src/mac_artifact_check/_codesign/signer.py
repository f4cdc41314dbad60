"""Says who signed a piece of code. Cryptography is imported only if it has a certificate."""

import io

from mac_artifact_check._codesign.blobs import CodeFlag, CodeSignature
from mac_artifact_check._codesign.code import read_code
from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._extras import need_extra
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.encoding import MalformedError


def signer_of(signature: CodeSignature | None) -> Signer:
    if signature is None:
        return Signer(SignerKind.UNSIGNED)
    if not signature.cms:
        return Signer(SignerKind.AD_HOC if signature.has(CodeFlag.AD_HOC) else SignerKind.INVALID)
    need_extra("signing")
    from mac_artifact_check._codesign.cms import verify_cms

    cdhashes = [directory.cdhash for directory in signature.directories]
    try:
        signer = verify_cms(signature.cms, signature.directories[0].data, cdhashes)
    except MalformedError:
        return Signer(SignerKind.UNKNOWN)
    claims_other_team = signer.team and signature.best.team not in ("", signer.team)
    if claims_other_team and signer.kind is SignerKind.DEVELOPER_ID:
        return signer._replace(kind=SignerKind.INVALID)
    return signer


def has_developer_id(binary: bytes) -> bool:
    """Say whether a Developer ID signed any slice of this Mach-O file, even if it changed since."""
    code = read_code(lambda: io.BytesIO(binary), len(binary), Limits())
    return any(signer_of(each.signature).kind is SignerKind.DEVELOPER_ID for each in code)
