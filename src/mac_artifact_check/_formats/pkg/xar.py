"""xar, the archive that a pkg file is: a table of contents in XML, then a heap of members."""

import base64
import bz2
import lzma
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.digests import digest
from mac_artifact_check._formats.envelopes import Installer
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import clean_name
from mac_artifact_check._formats.unsupported import UnsupportedError

XAR_MAGIC = b"xar!"
_HEADER = struct.Struct(">4sH2x2Q4x")
_STAPLE = struct.Struct("<4s2xHI4x")  # follows the ticket, at the end of the file
_ALGORITHMS = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")
_CHUNK = 1 << 18
_PLAIN = "application/octet-stream"
_DECODERS: dict[str, Callable[[], Any]] = {
    "application/x-gzip": zlib.decompressobj,  # which is zlib, despite its name
    "application/x-bzip2": bz2.BZ2Decompressor,
    "application/x-lzma": partial(lzma.LZMADecompressor, memlimit=256 << 20),
    "application/x-xz": partial(lzma.LZMADecompressor, memlimit=256 << 20),
}


class XarMember(NamedTuple):
    name: str
    packed: Extent
    encoding: str
    size: int

    def unpacked(self, context: Context) -> Extent:
        if self.encoding == _PLAIN:
            return self.packed
        if self.encoding not in _DECODERS:
            raise UnsupportedError(f"{self.name} is compressed by an unknown method")
        path = context.scratch_file()
        try:
            with path.open("wb") as out:
                for chunk in _decoded(self.packed, _DECODERS[self.encoding]()):
                    if out.tell() > self.size:
                        break
                    out.write(chunk)
        except (zlib.error, lzma.LZMAError, OSError):
            raise UnreadableError(f"it is damaged: {self.name} cannot be decompressed") from None
        if (data := Extent.whole(path)).size != self.size:
            raise UnreadableError(f"it is damaged: {self.name} has the wrong size")
        return data

    def xml(self, context: Context) -> Element:
        context.limits.enforce("read_bytes", max(self.size, self.packed.size), self.name)
        return _parse(self.unpacked(context).read(), self.name)


def read_xar(archive: Extent, context: Context) -> tuple[dict[str, XarMember], Installer]:
    """The members by path, and the signature. Every checksum is verified, as Installer would."""
    if archive.read(4) != XAR_MAGIC:
        raise UnreadableError("it is not an installer package")
    header = archive.part(0, _HEADER.size, "its header").read()
    _, start, packed_size, size = _HEADER.unpack(header)
    packed = archive.part(start, packed_size, "its table of contents")
    table = XarMember("its table of contents", packed, "application/x-gzip", size).xml(context)
    heap = archive.part(start + packed_size, archive.size - start - packed_size, "its data")
    try:
        envelope = _envelope(table, packed, heap, context)
        members, total = {}, 0
        for count, (name, data) in enumerate(_files(table), 1):
            if data is not None:
                member = members[name] = _member(name, data, heap)
                total += max(member.size, member.packed.size)
                context.enforce_size(archive.size, total, count)
                if (checksum := data.find("archived-checksum")) is not None:
                    _verify(member.packed, checksum, bytes.fromhex(checksum.text or ""), name)
            context.limits.enforce("members", count, "the archive")
    except ValueError:
        raise UnreadableError("it is damaged: its table of contents makes no sense") from None
    return members, envelope


def _decoded(packed: Extent, decoder: Any) -> Iterator[bytes]:
    with packed.open() as stream:
        while not decoder.eof:
            # zlib hands back the input that it has not used; the others keep it.
            fresh = getattr(decoder, "unconsumed_tail", b"")
            if not fresh and getattr(decoder, "needs_input", True):
                fresh = stream.read(_CHUNK)
            if not (chunk := decoder.decompress(fresh, _CHUNK)) and not fresh:
                if stream.peek(1):
                    continue
                return
            yield chunk


def _parse(text: bytes, name: str) -> Element:
    try:
        return fromstring(text)
    except (ParseError, ValueError, LookupError) as error:
        raise UnreadableError(f"it is damaged: {name} is not valid XML ({error})") from None


def _files(table: Element) -> Iterator[tuple[str, Element | None]]:
    """Each entry's path, and where its bytes are if it has any."""
    pending = [("", folder) for folder in table.findall("toc")]
    while pending:
        prefix, folder = pending.pop()
        for entry in folder.findall("file"):
            name = clean_name(prefix + entry.findtext("name", ""))
            pending.append((f"{name}/" if name else "", entry))
            yield name, entry.find("data")


def _member(name: str, data: Element, heap: Extent) -> XarMember:
    packed = heap.part(int(data.findtext("offset", "")), int(data.findtext("length", "")), name)
    encoding = next((each.get("style", _PLAIN) for each in data.findall("encoding")), _PLAIN)
    return XarMember(name, packed, encoding, int(data.findtext("size", "")))


def _verify(data: Extent, checksum: Element, expected: bytes, name: str) -> None:
    algorithm = checksum.get("style", "").lower()
    if algorithm in _ALGORITHMS and digest(data.open, [algorithm])[algorithm] != expected:
        raise UnreadableError(f"it is damaged: {name} does not match its checksum")


def _envelope(table: Element, packed: Extent, heap: Extent, context: Context) -> Installer:
    def stored(element: Element | None, what: str) -> bytes:
        if element is None:
            return b""
        offset, size = (int(element.findtext(field, "")) for field in ("offset", "size"))
        context.limits.enforce("read_bytes", size, what)
        return heap.part(offset, size, what).read()

    element = table.find("toc/checksum")
    checksum, algorithm = stored(element, "its checksum"), ""
    if element is not None and element.get("style", "").lower() in _ALGORITHMS:
        _verify(packed, element, checksum, "its table of contents")
        algorithm = element.get("style", "").lower()
    rsa, cms = table.find("toc/signature"), table.find("toc/x-signature")
    signer = cms if rsa is None else rsa
    certificates = [] if signer is None else signer.findall(".//{*}X509Certificate")
    return Installer(
        prefix="",
        checksum=checksum if algorithm else b"",
        checksum_algorithm=algorithm,
        rsa=stored(rsa, "its signature"),
        cms=stored(cms, "its signature"),
        certificates=tuple(base64.b64decode(each.text or "") for each in certificates),
        ticket=_ticket(heap, context),
        distribution=None,
        components=(),
    )


def _ticket(heap: Extent, context: Context) -> bytes:
    if (end := heap.size - _STAPLE.size) < 0:
        return b""
    mark, kind, size = _STAPLE.unpack(heap.part(end, _STAPLE.size, "its ticket").read())
    if (mark, kind) != (b"t8lr", 2):
        return b""
    context.limits.enforce("read_bytes", size, "its ticket")
    return heap.part(end - size, size, "its ticket").read()
