"""A release asset that is one file, compressed or not."""

import re
from dataclasses import replace
from typing import IO, cast

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.archive import with_files
from mac_artifact_check._formats.compression import unpacked
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.loadable import is_plain
from mac_artifact_check._formats.members import read_binary, sniff
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import platform_in_title

_COMPRESSED = re.compile(r"\.(?:gz|bz2|xz|zst)$", re.IGNORECASE)
_UNOPENED_ARCHIVE = re.compile(r"\.(?:7z|rar|lz4?|lzma|br|cpio|iso|xip)$", re.IGNORECASE)
# Text that is named after an archive, as a signature in `tool.tar.gz.bundle` is.
_ABOUT_AN_ARCHIVE = re.compile(r"\.(?:tar\.\w+|t[gx]z|zip|dmg|pkg)\.[a-z]", re.IGNORECASE)


def open_package(named: Package, head: bytes, compressed: bool, context: Context) -> Package:
    path, name = named.origin.path, named.origin.name.rpartition("/")[2]
    content, for_mac = sniff(head), bool(named.claims.targets)
    is_library = name.lower().endswith((".dylib", ".jnilib", ".node"))
    if not head and (for_mac or is_library or _COMPRESSED.search(name)):
        raise UnreadableError("it is empty")
    if content in (Content.OTHER, Content.ZIP) and not is_library:
        if _COMPRESSED.search(name) and not compressed:
            raise UnreadableError("it is not compressed as its name says")
        # Text that is named like a Mac archive is a saved error page, and is judged as one.
        is_opaque = not is_plain(head) if for_mac else _UNOPENED_ARCHIVE.search(name)
        if is_opaque:
            return unopened(named)
        if not (for_mac or name.endswith(".a")) or _ABOUT_AN_ARCHIVE.search(name):
            return replace(named, format="other", skip_reason="not a package or a binary")
    if compressed:
        with unpacked(path, context) as stream:
            path, name = context.spool(cast("IO[bytes]", stream)), _COMPRESSED.sub("", name)
    size, macho = path.stat().st_size, None
    if content is Content.MACHO:
        macho = read_binary(name, lambda: path.open("rb"), size, context.limits)

    def read_member(member: str) -> bytes:
        context.limits.enforce("read_bytes", size, member)
        return path.read_bytes()

    # It has no mode: whatever it has here, an upload drops it.
    file = File(name, name, name, size, content, macho=macho)
    named = _with_folders_platform(named, file)
    if named.skip_reason:
        return named
    package = replace(
        named,
        format="binary",
        read_member=read_member,
        member_opener=lambda _: Extent.whole(path).open,
    )
    return with_files(package, [file])


def _with_folders_platform(named: Package, file: File) -> Package:
    """Take the platform from the folder, since build tools write `tool_darwin_arm64/tool`."""
    folder = platform_in_title(named.origin.folder or named.origin.path.parent.name)
    if named.claims.targets or not (folder.systems and folder.cpus):
        return named
    if folder.foreign and file.arm64:  # the bytes outweigh the name
        return named
    claims = named.claims._replace(
        targets=(Target("", folder.label, folder.fits_apple_silicon),),
        arm64=folder.names_apple_silicon,
    )
    return replace(
        named, claims=claims, skip_reason=f"for {folder.label}" if folder.foreign else ""
    )


def unopened(named: Package) -> Package:
    name = named.origin.name.rpartition("/")[2]
    suffix = _UNOPENED_ARCHIVE.search(name)
    why = f"{suffix[0]} files are not supported" if suffix else "its format is not known"
    return replace(named, format="other", not_checked=(f"{name} was not opened: {why}.",))
