"""Tells whether a file holds code that any system could load, whichever platform it is for."""

import re
from collections.abc import Iterable

from mac_artifact_check._formats.asset_name import stem_of
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.members import sniff
from mac_artifact_check._formats.package import Content, File, Origin, Package
from mac_artifact_check._macho.facts import METAL_ARCHITECTURE

_NATIVE = (Content.MACHO, Content.ELF, Content.PE)
# ELF files that only a linker or a debugger reads.
_NEVER_LOADED = re.compile(r"\.(?:o|obj|ko|debug|dbg|dwo|dwp|sym)$")
_PACKED = re.compile(r"\.(?:whl|conda|zip|tar|t[gx]z|[gx]z|bz2|zst|dmg|pkg|7z)$", re.IGNORECASE)


def is_side_file(package: Package) -> bool:
    """Whether it is a text, checksum or the like, and no package, archive, image or binary."""
    name = package.origin.name.rpartition("/")[2]
    return package.format == "other" and bool(package.skip_reason) and stem_of(name) == name


def is_plain(head: bytes) -> bool:
    """Whether a file that starts so is text or a static library, in which no program can hide."""
    if head.startswith(b"!<arch>\n"):
        return b"debian-binary" not in head
    return b"\0" not in head


def loadable_among(files: Iterable[File]) -> list[str]:
    return [file.name for file in files if _is_code(file) and not _NEVER_LOADED.search(file.name)]


def _is_code(file: File) -> bool:
    if not file.macho:
        return file.content in _NATIVE
    return file.macho.loadable or METAL_ARCHITECTURE in file.macho.architectures


def packed_among(files: Iterable[File]) -> list[str]:
    """The archives among them, whose contents are unknown."""
    return [file.name for file in files if file.size and _PACKED.search(file.name)]


def loadable_in(origin: Origin, context: Context) -> list[str] | None:
    """The programs and libraries in a file that was skipped, or None if there is no telling."""
    from mac_artifact_check._formats import compression, tar
    from mac_artifact_check._formats.zip import read_zip

    context.limits.enforce("file_bytes", origin.path.stat().st_size, "the file")
    with compression.unpacked(origin.path, context) as stream:
        head = stream.read(512)
    if tar.is_tar(head):
        files = tar.read_tar(origin.path, context).files
    elif sniff(head) is Content.ZIP:
        files = read_zip(origin, context).files
    elif sniff(head) in _NATIVE:
        return [] if _NEVER_LOADED.search(origin.name) else [origin.name]
    else:
        return [] if is_plain(head) else None
    return loadable_among(files) or (None if packed_among(files) else [])
