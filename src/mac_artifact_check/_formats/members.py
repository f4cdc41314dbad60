"""What every kind of archive does with a member: vet its name, and learn what it holds."""

import posixpath
from collections.abc import Sequence

from mac_artifact_check._errors import LimitError, UnreadableError
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import MachO
from mac_artifact_check._macho.metal import is_metal_library
from mac_artifact_check._macho.reader import OpenStream, read_macho
from mac_artifact_check._macho.slices import is_macho

HEAD_BYTES = 32
MAX_PATH = 1024  # PATH_MAX on macOS
MAX_SYMLINKS = 32  # MAXSYMLINKS on macOS
_MAGICS = {b"\x7fELF": Content.ELF, b"PK\x03\x04": Content.ZIP}
_DOS_HEADERS = (b"MZ\x90\x00", b"MZx\x00", b"MZP\x00", b"MZ\x00\x00")


def sniff(head: bytes, name: str = "") -> Content:
    if head.startswith(b"#!") and is_jar(name):  # a jar that starts itself from a shell script
        return Content.ZIP
    if is_macho(head) or is_metal_library(head):
        return Content.MACHO
    if head.startswith(_DOS_HEADERS):
        return Content.PE
    if head.startswith(b"version https://git-lfs"):
        return Content.LFS_POINTER
    return _MAGICS.get(head[:4], Content.OTHER)


def clean_name(member: str) -> str:
    """A member's path in normal form, or nothing for the litter that the Finder adds."""
    if len(member) > MAX_PATH:
        raise UnreadableError(f"the name of member {member[:60]}... is too long for macOS")
    name = posixpath.normpath(member)
    if name.startswith(("/", "../")) or name == "..":
        raise UnreadableError(f"member {member} has a path that leads out of the archive")
    litter = name == "." or name.startswith(("__MACOSX/", "._")) or "/._" in name
    return "" if litter else name


def is_jar(name: str) -> bool:
    return name.lower().endswith((".jar", ".war"))


def in_app(path: str) -> bool:
    return ".app/" in path


def in_asar(path: str) -> bool:
    """Whether the member is packed in an Electron archive, and so never lies on the disk."""
    return ".asar!/" in path


def is_container(path: str) -> bool:
    """Whether the name is that of a disk image, an installer or an Electron archive."""
    return path.lower().endswith((".dmg", ".pkg", ".mpkg", ".asar"))


def read_binary(name: str, open_stream: OpenStream, size: int, limits: Limits) -> MachO:
    try:
        return read_macho(open_stream, size, limits)
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None


def vet_layout(files: Sequence[File], system_folders: tuple[str, ...] = ()) -> None:
    """Refuse members inside other members, and symlinks that loop or lead out.

    A link may lead into `system_folders`, or be the shortcut that a Mac app is dragged onto.
    Links inside an app are left to the check of its seal, which says what a Mac makes of them.
    """
    folders = {""}
    for file in files:
        folder = file.path
        while (folder := folder.rpartition("/")[0]) not in folders:
            folders.add(folder)
    links = {}
    for file in files:
        if file.path in folders:
            raise UnreadableError(f"member {file.member} is both a file and a folder")
        if not file.symlink or in_app(file.path):
            continue
        target = posixpath.normpath(file.symlink)
        if target != "/Applications" and not target.startswith(system_folders):
            links[file.path] = file.symlink
    resolved: dict[str, list[str]] = {}
    for link in links:
        _follow(link, links, resolved, 0)


def _follow(
    link: str, links: dict[str, str], resolved: dict[str, list[str]], hops: int
) -> list[str]:
    """The parts of the path that a symlink finally stands for."""
    if link in resolved:
        return resolved[link]
    if hops > MAX_SYMLINKS:
        raise UnreadableError(f"symlink {link} is part of a loop")
    parts = link.split("/")[:-1]
    for part in links[link].split("/"):
        if links[link].startswith("/") or (part == ".." and not parts):
            raise UnreadableError(f"symlink {link} leads out of the archive, to {links[link]}")
        if part == "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
            if len(here := "/".join(parts)) > MAX_PATH:
                raise UnreadableError(f"symlink {link} leads to a path too long for macOS")
            if here in links:
                parts = list(_follow(here, links, resolved, hops + 1))
    resolved[link] = parts
    return parts
