"""Protects the signatures that cover an archive's members: a jar's, and an app bundle's seal."""

import re
from collections.abc import Iterable

from mac_artifact_check._remedy.archives.draft import ArchiveDraft
from mac_artifact_check._remedy.refusal import RefusedError

_JAR_SIGNATURE = re.compile(r"META-INF/(?:[^/]+\.(?:SF|RSA|DSA|EC)|SIG-[^/]+)", re.IGNORECASE)
_SEAL = "_CodeSignature/CodeResources"


def remove_jar_signature(archive: ArchiveDraft, *, allowed: bool) -> list[str]:
    """Delete a signed jar's signature files and return their names.

    Java refuses a changed entry of a signed jar. The digests in the manifest may stay, since
    nothing reads them once the signature is gone.
    """
    files = [name for name in archive.names() if _JAR_SIGNATURE.fullmatch(name)]
    if not any(name.upper().endswith(".SF") for name in files):
        return []
    if not allowed:
        raise RefusedError(
            "it is a signed jar, and any change would break its signature; "
            "pass --drop-signature to remove the signature, and sign the jar again afterwards"
        )
    for name in files:
        archive.delete(name)
    return files


def sealed_folders(names: Iterable[str]) -> tuple[str, ...]:
    """The folders whose contents an app's or framework's signature covers."""
    return tuple(name.removesuffix(_SEAL) for name in names if f"/{name}".endswith(f"/{_SEAL}"))
