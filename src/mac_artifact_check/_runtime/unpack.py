"""Writes an archive's members under one folder, and never outside it."""

import os
import re
import shutil
import stat
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from mac_artifact_check._formats.compression import Unpacked, unpacked
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.members import in_app, in_asar
from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._formats.zip_directory import Unzipper
from mac_artifact_check._limits import Limits
from mac_artifact_check._runtime.observation import CannotRunError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZstdError = zstd.ZstdError
_LONGEST_LINK = 1024


class _Member(NamedTuple):
    name: str
    mode: int
    size: int
    content: IO[bytes] | None = None
    symlink: str = ""
    hardlink: str = ""


def unpack(package: Package, root: Path, limits: Limits, *, is_one_file: bool = False) -> None:
    if package.member_opener and (package.envelopes or any(map(in_app, package.files))):
        _copy_as_read(package, root)
        return
    subject, total = package.origin.name, 0
    with unpacked(package.origin.path, Context(limits, root)) as stream:
        for number, member in enumerate(_members(package, stream, is_one_file), 1):
            total += member.size
            limits.enforce("members", number, subject)
            limits.enforce("unpacked_bytes", total, subject)
            _write(member, root)


def _copy_as_read(package: Package, root: Path) -> None:
    """Writes the files that the static checks saw, and so no `._` file that would break a seal."""
    for folder in package.folders:
        if not in_asar(f"{folder}/"):
            _inside(root, Path(folder)).mkdir(parents=True, exist_ok=True)
    for path, file in package.files.items():
        mode = file.mode if file.mode and package.origin.has_modes else 0o755
        member = _Member(path, mode, file.size, symlink=file.symlink or "")
        if file.symlink:
            _write(member, root)
        elif file.content is not Content.UNKNOWN and not in_asar(path):
            with package.opener(path)() as content:
                _write(member._replace(content=content), root)


def _write(member: _Member, root: Path) -> None:
    # The folder is resolved through the links written so far, and the name itself is replaced.
    name = Path(member.name)
    path = _inside(root, name.parent) / name.name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if member.content:
        with path.open("xb") as out:
            shutil.copyfileobj(member.content, out)
        path.chmod(member.mode & 0o755 | 0o600)
    elif member.hardlink:
        path.hardlink_to(_inside(root, Path(member.hardlink)))
    else:
        path.symlink_to(member.symlink)


def _inside(root: Path, name: Path) -> Path:
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root):
        raise CannotRunError(f"{name} leads out of the archive")
    return path


def bare_name(package: Package) -> str:
    return re.sub(r"(?i)\.(?:gz|bz2|xz|zst)$", "", Path(package.origin.name).name)


def _members(package: Package, stream: Unpacked, is_one_file: bool) -> Iterator[_Member]:
    file, content = package.origin.path, cast("IO[bytes]", stream)
    with file.open("rb") as raw:
        is_zip = raw.read(4) == b"PK\x03\x04"
    if is_one_file:
        yield _Member(bare_name(package), 0o755, 0, content)
    elif not is_zip:
        yield from _tar_members(content)
    elif package.origin.name.lower().endswith(".conda"):
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if name.startswith("pkg-"):
                    yield from _tar_members(zstd.ZstdFile(archive.open(name)))
    else:
        yield from _zip_members(file, package.origin.has_modes)


def _tar_members(file: IO[bytes] | zstd.ZstdFile) -> Iterator[_Member]:
    with tarfile.open(fileobj=file, mode="r|") as archive:
        for info in archive:
            member = _Member(info.name, info.mode, info.size)
            if info.isfile():
                yield member._replace(content=archive.extractfile(info))
            elif info.issym():
                yield member._replace(symlink=info.linkname)
            elif info.islnk():
                yield member._replace(hardlink=info.linkname)


def _zip_members(file: Path, has_modes: bool) -> Iterator[_Member]:
    with zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            if info.is_dir():
                continue
            mode = info.external_attr >> 16
            name = Unzipper.MACOS.name_of(info)
            member = _Member(name, mode if mode and has_modes else 0o755, info.file_size)
            with archive.open(info) as content:
                if stat.S_ISLNK(mode):
                    yield member._replace(symlink=os.fsdecode(content.read(_LONGEST_LINK)))
                else:
                    yield member._replace(content=content)
