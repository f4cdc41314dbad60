"""Finds the checksums and signatures in a release that describe a file as it was before."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence

from mac_artifact_check._sources.resolution import LocalFile

_MAX_LIST_BYTES = 4 << 20
_ALGORITHMS = ("md5", "sha1", "sha256", "sha384", "sha512")
_SIDECAR_SUFFIX = re.compile(
    r"(?:\.[\w-]+)*\.(?:md5|sha\d*|b3|blake\w*|asc|\w*sig|sigstore|pem|crt|cert|gpg|p7s|bundle"
    r"|attestation|intoto|provenance|blockmap|zsync)(?:sums?)?(?:\.jsonl?|\.txt)?",
    re.IGNORECASE,
)


def outdated(changed: Sequence[LocalFile], others: Sequence[LocalFile]) -> dict[LocalFile, str]:
    """Those of `others` that describe one of the `changed` originals, each with that one's name.

    Such a file counts as changed in its turn, since a list of checksums is often signed.
    """
    small = [file for file in others if file.path.stat().st_size <= _MAX_LIST_BYTES]
    found: dict[LocalFile, str] = {}
    pending = list(changed)
    for subject in pending:
        digests = list(_digests(subject)) if small else []
        for file in others:
            if file not in found and (
                _is_sidecar(file, subject) or (file in small and _quotes(file, digests))
            ):
                found[file] = subject.name
                pending.append(file)
    return found


def _is_sidecar(file: LocalFile, subject: LocalFile) -> bool:
    suffix = file.name.removeprefix(subject.name)
    return suffix != file.name and bool(_SIDECAR_SUFFIX.fullmatch(suffix))


def _digests(file: LocalFile) -> Iterator[bytes]:
    for algorithm in _ALGORITHMS:
        with file.path.open("rb") as stream:
            digest = hashlib.file_digest(stream, algorithm).digest()
        yield from (digest.hex().encode(), base64.b64encode(digest).rstrip(b"=").lower())


def _quotes(file: LocalFile, digests: Sequence[bytes]) -> bool:
    text = file.path.read_bytes().replace(b"\0", b"").lower()  # PowerShell writes UTF-16
    return any(digest in text for digest in digests)
