"""Reads checksum files as sha256sum, BSD's tools and Maven write them."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_WORD = r"md5|sha(?:3-?)?-?\d*|b[23]|blake[23][bs]?"
_SIDECAR = re.compile(
    rf"(.+)\.(?:(?:{_WORD})(?:sums?)?|checksums?|digests?)(?:\.txt)?", re.IGNORECASE
)
_LIST = re.compile(
    rf"(?:check|{_WORD})[-_.]?sums?\d*(?:[-_.][^/]*)?$"
    r"|(?:^|[-_])(?:md5|sha-?\d+|hashes|digests)(?:\.txt)?$",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(r"\.(?:sig|minisig|sigstore|pem|cert|gpg|bundle|json)$", re.IGNORECASE)
_BLAKE3 = re.compile(r"(?<![a-z0-9])(?:b3|blake3)", re.IGNORECASE)
_HEX = r"(?P<digest>[0-9a-fA-F]{32,128})"
_LINES = (
    re.compile(rf"(?:sha\d+:)?{_HEX}(?:\s+\*?(?P<name>.+))?"),
    re.compile(rf"(?!BLAKE3)[\w-]+ ?\((?P<name>.+)\) ?= {_HEX}"),
    re.compile(rf"(?P<name>[^\s:]+):?\s+{_HEX}"),
)
# By the length of a digest, since a list seldom says which algorithm made it.
_ALGORITHMS = {
    32: ("md5",),
    40: ("sha1",),
    56: ("sha224", "sha3_224"),
    64: ("sha256", "sha3_256", "blake2s"),
    96: ("sha384", "sha3_384"),
    128: ("sha512", "sha3_512", "blake2b"),
}


class StatedChecksum(NamedTuple):
    path: str  # of the file that it is for, with any folders that the line gives
    digest: str  # in lower-case hexadecimal


def is_checksum_file(name: str) -> bool:
    return bool(_SIDECAR.fullmatch(name) or (_LIST.search(name) and not _SIGNATURE.search(name)))


def can_verify(name: str) -> bool:
    return not _BLAKE3.search(name.removeprefix(named_after(name)))


def named_after(name: str) -> str:
    """The file that a checksum file such as `tool.zip.sha256` stands beside, if any."""
    sidecar = _SIDECAR.fullmatch(name)
    return sidecar[1] if sidecar else ""


def read_checksums(name: str, text: str) -> Iterator[StatedChecksum]:
    """A digest on its own is for the file that the checksum file is named after."""
    for line in text.splitlines():
        match = next(filter(None, (form.fullmatch(line.strip()) for form in _LINES)), None)
        if match and len(match["digest"]) in _ALGORITHMS:
            is_nameless = match["name"] in (None, "-")
            if path := named_after(name) if is_nameless else match["name"]:
                yield StatedChecksum(path.replace("\\", "/"), match["digest"].lower())


def digests_like(digest: str, path: Path, sha256: str) -> Iterator[str]:
    """The file's digest by each algorithm that gives this length, the likeliest first."""
    for algorithm in _ALGORITHMS[len(digest)]:
        if algorithm == "sha256":
            yield sha256
        else:
            with path.open("rb") as file:
                yield hashlib.file_digest(file, algorithm).hexdigest()
