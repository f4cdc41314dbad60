"""Tells whether a file holds code that any system could load, whichever platform it is for."""

import re
from collections.abc import Collection
from typing import NamedTuple

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import HEAD_BYTES, sniff
from mac_artifact_check._formats.package import NATIVE, Content, File, Origin, Package
from mac_artifact_check._macho.facts import METAL_ARCHITECTURE
from mac_artifact_check._model import Artifact

# ELF files that only a linker or a debugger reads.
_NEVER_LOADED = re.compile(r"\.(?:o|obj|ko|debug|dbg|dwo|dwp|sym)$")
_PACKED = re.compile(
    r"\.(?:whl|conda|zip|tar(?:\.\w+)?|t[gx]z|tbz2?|tzst|dmg|pkg|pax\.gz|7z|rar)$|-osx-\w+\.exe$",
    re.IGNORECASE,
)
# A compressed file that is named as programs and libraries are, unlike `tool.1.gz` or `a.csv.gz`.
_COMPRESSED_CODE = re.compile(
    r"(?:^|/)(?:[a-z][^./A-Z]*|[^/]+\.(?:dylib|so|node|bin|\d+[-_]\w[^./]*))\.(?:[gx]z|bz2|zst)$"
)
_DOCUMENTATION = re.compile(r"(?:^|/)(?:docs?|man\d?|info)/")
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x1a]")
_STATIC_LIBRARY = b"!<arch>\n"
_MOST_SNIFFED = 20


class Holdings(NamedTuple):
    """The names of what a file holds."""

    code: list[str]  # its programs and libraries
    packed: list[str]  # its archives, whose contents are unknown


def is_side_file(item: Package | Artifact) -> bool:
    """Whether it is a text, checksum or the like, and no package, archive, image or binary."""
    name = (item.origin if isinstance(item, Package) else item).name.rpartition("/")[2]
    return item.format == "other" and bool(item.skip_reason) and not _PACKED.search(name)


def is_plain(head: bytes) -> bool:
    """Whether a file that starts so is text or a static library, in which no program can hide."""
    if head.startswith(_STATIC_LIBRARY):
        return b"debian-binary" not in head
    return not _CONTROL_BYTE.search(head)


def has_scripts_or_static_libraries(package: Package) -> bool:
    """Whether it has any. One with many files is taken to, since reading them would be slow."""
    paths = [file.path for file in package.files.values() if file.size and file.symlink is None]
    starts = (b"#!", _STATIC_LIBRARY)
    return len(paths) > _MOST_SNIFFED or any(_head(package, p).startswith(starts) for p in paths)


def _head(package: Package, path: str) -> bytes:
    with package.opener(path)() as stream:
        return stream.read(len(_STATIC_LIBRARY))


def holdings_of(files: Collection[File]) -> Holdings:
    code = [file.name for file in files if is_code(file)]
    return Holdings(code, [file.name for file in files if is_packed(file)])


def is_code(file: File) -> bool:
    """Whether it is a program, a library or a jar, for any system."""
    if file.macho:
        loads = file.macho.loadable or METAL_ARCHITECTURE in file.macho.architectures
    else:
        is_jar = file.content is Content.ZIP and file.name.endswith(".jar")
        loads = is_jar or file.content in NATIVE
    return loads and not _NEVER_LOADED.search(file.name)


def is_packed(file: File) -> bool:
    """Whether it is an archive or a compressed file that a program may be in."""
    if file.macho or not file.size or file.name.endswith(".class"):  # a jar has thousands
        return False
    may_be_code = _COMPRESSED_CODE.search(file.name) and not _DOCUMENTATION.search(file.name)
    return bool(may_be_code or _PACKED.search(file.name))


def holdings_in(origin: Origin, context: Context) -> Holdings | None:
    """What a file that was skipped holds, or None if its format is not known."""
    from mac_artifact_check._formats import compression, containers, tar
    from mac_artifact_check._formats.zip import read_zip

    context.limits.enforce("file_bytes", origin.path.stat().st_size, "the file")
    whole = Extent.whole(origin.path)
    if read := containers.reader_for(origin.name, whole.read(HEAD_BYTES)):
        contents = read(whole, context)
    else:
        with compression.unpacked(origin.path, context) as stream:
            head = stream.read(512)
        if tar.is_tar(head):
            contents = tar.read_tar(origin.path, context)
        elif sniff(head) is Content.ZIP:
            contents = read_zip(origin, context)
        elif sniff(head) in NATIVE:
            return Holdings([] if _NEVER_LOADED.search(origin.name) else [origin.name], [])
        else:
            return Holdings([], []) if is_plain(head) else None
    return holdings_of(containers.with_inner_containers(contents, context).files)
