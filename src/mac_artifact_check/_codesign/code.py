"""Reads the signature of every slice of a Mach-O file, and compares it with the pages.

`_macho` reads only the slice that an Apple Silicon Mac runs. Gatekeeper and the notary judge all.
"""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from macholib import mach_o

from mac_artifact_check._codesign.blobs import CodeDirectory, CodeSignature, read_signature
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho import slices
from mac_artifact_check._macho.commands import Commands, Span
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._macho.reader import OpenStream
from mac_artifact_check._versions import MacOS

_CHUNK = 1 << 18  # a whole number of pages of any size
_HEADER_SIZES = {slices.MAGIC_64: 32, b"\xce\xfa\xed\xfe": 28}


class SignedSlice(NamedTuple):
    """One architecture of a Mach-O file, or the whole of any other signed file."""

    architecture: str
    signature: CodeSignature | None  # None if it is unsigned, or the signature is malformed
    intact: bool = True  # False if the signature is malformed, or does not match the file
    file_type: FileType = FileType.OTHER
    sdk: MacOS | None = None
    has_trailing_bytes: bool = False


def read_code(
    open_stream: OpenStream, size: int, limits: Limits, verified: str = ""
) -> tuple[SignedSlice, ...]:
    """Return the slices of a Mach-O file, or none if it is too damaged to list them.

    `verified` names an architecture whose pages are already known to match its best directory.
    """
    try:
        with open_stream() as stream:
            table = slices.read_slices(stream.read(slices.TABLE_BYTES), size)
        table.sort(key=lambda each: each.span)
        with open_stream() as stream:
            found = [_read_slice(stream, each, limits) for each in table]
        if table[-1].span.end < size:
            found[-1] = found[-1]._replace(has_trailing_bytes=True)
        with open_stream() as stream:
            return tuple(
                _compare_pages(stream, each, place.span, each.architecture == verified)
                for each, place in zip(found, table, strict=True)
            )
    except (MalformedError, struct.error):
        return ()


def pages_match(stream: IO[bytes], size: int, directories: Sequence[CodeDirectory]) -> bool:
    """Say whether the stream's next `size` bytes are the code that each directory describes."""
    if any(directory.code_limit != size for directory in directories):
        return False
    hashers = [_PageHasher(directory) for directory in directories]
    for chunk in _chunks(stream, size if hashers else 0):
        for hasher in hashers:
            hasher.update(chunk)
    return all(hasher.matches() for hasher in hashers)


class _PageHasher:
    def __init__(self, directory: CodeDirectory) -> None:
        self._directory = directory
        self._new = getattr(hashlib, directory.algorithm)
        self._whole = self._new()
        self._digests = bytearray()

    def update(self, chunk: bytes) -> None:
        page, kept, view = self._directory.page_size, self._directory.hash_size, memoryview(chunk)
        if not page:
            self._whole.update(chunk)
            return
        for start in range(0, len(chunk), page):
            self._digests += self._new(view[start : start + page]).digest()[:kept]

    def matches(self) -> bool:
        directory = self._directory
        if directory.page_size or not directory.code_limit:
            return self._digests == directory.page_hashes
        return bool(self._whole.digest()[: directory.hash_size] == directory.page_hashes)


def _chunks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    for start in range(0, size, _CHUNK):
        yield stream.read(min(_CHUNK, size - start))


def _skip_to(stream: IO[bytes], offset: int) -> None:
    if offset < stream.tell():  # an inflating stream cannot go back
        raise MalformedError("its parts overlap")
    stream.seek(offset)


def _read_slice(stream: IO[bytes], place: slices.Slice, limits: Limits) -> SignedSlice:
    _skip_to(stream, place.span.offset)
    header = stream.read(28)
    if header[:4] not in _HEADER_SIZES:  # PowerPC code, or a static library
        return SignedSlice(place.architecture, None)
    count, size = struct.unpack_from("<2I", header, 16)
    limits.enforce("load_commands", count, "its header")
    limits.enforce("table_bytes", size, "its header")
    _skip_to(stream, place.span.offset + _HEADER_SIZES[header[:4]])
    commands = Commands(stream.read(size), count)
    found = SignedSlice(
        place.architecture,
        None,
        file_type=slices.file_type(header) or FileType.OTHER,
        sdk=commands.builds()[0].sdk,
        has_trailing_bytes=any(
            segment.name == "__LINKEDIT" and segment.file.end < place.span.size
            for segment in commands.segments
        ),
    )
    signed = commands.span(mach_o.LC_CODE_SIGNATURE)
    if not signed.size:
        return found
    if signed.end > place.span.size:
        return found._replace(intact=False)
    limits.enforce("table_bytes", signed.size, "its signature")
    _skip_to(stream, place.span.offset + signed.offset)
    try:
        signature = read_signature(stream.read(signed.size))
    except MalformedError:
        return found._replace(intact=False)
    covers = all(directory.code_limit == signed.offset for directory in signature.directories)
    return found._replace(signature=signature, intact=covers and signature.parts_match)


def _compare_pages(
    stream: IO[bytes], found: SignedSlice, span: Span, skip_best: bool
) -> SignedSlice:
    if not (found.signature and found.intact):
        return found
    best = found.signature.best
    directories = [each for each in found.signature.directories if not (skip_best and each is best)]
    if not directories:
        return found
    _skip_to(stream, span.offset)
    return found._replace(intact=pages_match(stream, best.code_limit, directories))
