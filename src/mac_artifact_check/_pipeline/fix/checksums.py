"""Finds the checksums and signatures in a release that describe a file as it was before."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from posixpath import basename

from mac_artifact_check._sources.local import sha256_of
from mac_artifact_check._sources.resolution import LocalFile

_MAX_LIST_BYTES = 4 << 20
_ALGORITHMS = ("md5", "sha1", "sha256", "sha384", "sha512", "blake2b")
_HEX, _BASE64 = re.compile(rb"[0-9a-f]{32,}"), re.compile(rb"[0-9a-z+/]{22,}")
_SIDECAR_SUFFIX = re.compile(
    r"(?:\.(?:publish|cosign|slsa))?"
    r"\.(?:md5|sha\d*|b3|blake\w*|asc|\w*sig|sigstore|pem|crt|cert|gpg|p7s|bundle|attestation"
    r"|intoto|provenance|blockmap|zsync)(?:sums?)?(?:\.jsonl?|\.txt)?$",
    re.IGNORECASE,
)


def outdated(changed: Sequence[LocalFile], others: Sequence[LocalFile]) -> dict[LocalFile, str]:
    """Those of `others` that describe one of the `changed` originals, each with that one's name.

    Such a file counts as changed in its turn, since a list of checksums is often signed.
    """
    if not (changed and others):
        return {}
    by_subject: dict[str | bytes, list[LocalFile]] = defaultdict(list)
    for file in others:
        for subject in _subjects(file):
            by_subject[subject].append(file)
    found: dict[LocalFile, str] = {}
    pending = list(changed)
    for old in pending:
        named = [file for file in by_subject.get(old.name, ()) if not _is_of_namesake(file, old)]
        quoting = [file for digest in _digests(old) for file in by_subject.get(digest, ())]
        new = [file for file in dict.fromkeys(named + quoting) if file not in found]
        found |= dict.fromkeys(new, old.name)
        pending += new
    return found


def named_after(changed: Iterable[str], members: Iterable[str]) -> list[str]:
    """The members of an archive that have the name of a checksum or signature of a changed one."""
    names = set(map(basename, changed))
    return [member for member in members if basename(_subject_of(member)) in names]


def _subject_of(name: str) -> str:
    """Returns `a.zip` for `a.zip.sha256` and the like, and nothing for any other name."""
    suffix = _SIDECAR_SUFFIX.search(name)
    return name[: suffix.start()] if suffix else ""


def _is_of_namesake(sidecar: LocalFile, old: LocalFile) -> bool:
    """Whether the sidecar lies beside a different file that has the same name as `old`."""
    neighbour = sidecar.path.with_name(Path(old.name).name)
    return neighbour.is_file() and sha256_of(neighbour) != old.sha256


def _subjects(file: LocalFile) -> Iterator[str | bytes]:
    """The name of the file that this one is named after, and every hash that it quotes."""
    if subject := _subject_of(file.name):
        yield subject
    if file.path.stat().st_size <= _MAX_LIST_BYTES:
        text = file.path.read_bytes().replace(b"\0", b"").lower()  # PowerShell writes UTF-16
        yield from {*_HEX.findall(text), *_BASE64.findall(text)}


@lru_cache(maxsize=1024)  # each round asks again
def _digests(file: LocalFile) -> tuple[bytes, ...]:
    """The file's hashes, in lower-case hex and base64."""
    spellings: list[bytes] = []
    for algorithm in _ALGORITHMS:
        with file.path.open("rb") as stream:
            digest = hashlib.file_digest(stream, algorithm).digest()
        spellings += digest.hex().encode(), base64.b64encode(digest).rstrip(b"=").lower()
    return tuple(spellings)
