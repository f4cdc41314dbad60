"""The installed files of a package and its companions, looked up as macOS would."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from posixpath import basename, dirname

from mac_artifact_check._formats.members import MAX_SYMLINKS
from mac_artifact_check._formats.package import File

# Stands for the folder that packages are installed under; no real path can start with it.
ROOT = "\0root"
_PYTHON_FOLDER = re.compile(r"^lib/python3\.\d+t?(?=/|$)")


def fold(path: str) -> str:
    """The default volume ignores letter case and Unicode normal form."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFD", path).casefold()


def _for_any_python(path: str) -> str:
    """One environment has one Python, whichever version each wheel's layout names."""
    return _PYTHON_FOLDER.sub("lib/python3.x", fold(path))


class _Index:
    """The files and folders, under one way of spelling their paths."""

    def __init__(self, files: Iterable[File], spell: Callable[[str], str]) -> None:
        self._spell = spell
        self._files = {spell(file.path): file for file in files}
        self._folders = {"", "bin", "lib"}  # every environment has these
        for path in self._files:
            while (path := path.rpartition("/")[0]) not in self._folders:
                self._folders.add(path)

    def at(self, path: str) -> tuple[File | None, bool]:
        """The file at this path, and whether there is a folder."""
        key = self._spell(path)
        return self._files.get(key), key in self._folders


class Tree:
    def __init__(self, own: Iterable[File], companions: Iterable[File] = ()) -> None:
        self.own = {file.path: file for file in own}
        self._files = {file.path: file for file in companions} | self.own

    def owns(self, file: File) -> bool:
        """Whether the file belongs to the package being judged."""
        return self.own.get(file.path) is file

    @cached_property
    def binaries(self) -> list[File]:
        return [file for file in self._files.values() if file.macho and file.macho.loadable]

    def named(self, leaf: str) -> list[File]:
        """Every file with this name, in any folder."""
        return self._by_leaf.get(fold(leaf), [])

    def binary_named(self, leaf: str) -> File | None:
        """A Mach-O file with this name (arm64 if there is any), or with a symlink so named."""
        targets = (self.find(file.path) for file in self.named(leaf) if file.symlink)
        linked = (file for file in targets if file and file.arm64)
        return self._best_by_leaf.get(fold(leaf)) or next(linked, None)

    def find(self, path: str) -> File | None:
        """The regular file that opening `path` reaches, through symlinks and `..`."""
        if (file := self._files.get(path)) and file.symlink is None:
            return file
        pending, folder, hops = path.split("/")[::-1], "", 0
        while pending:
            part = pending.pop()
            if part in ("", "."):
                continue
            if part == "..":
                if not folder:
                    return None
                folder = dirname(folder)
                continue
            here = f"{folder}/{part}" if folder else part
            file, is_folder = self._at(here)
            if file and file.symlink is not None:
                hops += 1
                if hops > MAX_SYMLINKS or file.symlink.startswith("/"):
                    return None
                pending += file.symlink.split("/")[::-1]
            elif file and not pending:
                return file
            elif is_folder:
                folder = here
            else:
                return None
        return None

    def _at(self, path: str) -> tuple[File | None, bool]:
        """The path as written wins: conda has both lib/python3.11 and a link lib/python3.1."""
        file, is_folder = self._folded.at(path)
        if file or is_folder or not _PYTHON_FOLDER.match(fold(path)):
            return self._files.get(path, file), is_folder
        return self._any_python.at(path)

    @cached_property
    def _folded(self) -> _Index:
        return _Index(self._files.values(), fold)

    @cached_property
    def _any_python(self) -> _Index:
        return _Index(self._files.values(), _for_any_python)

    @cached_property
    def _best_by_leaf(self) -> dict[str, File]:
        images = (file for file in reversed(self._files.values()) if file.image)
        return {fold(basename(f.path)): f for f in sorted(images, key=lambda f: bool(f.arm64))}

    @cached_property
    def _by_leaf(self) -> dict[str, list[File]]:
        by_leaf = defaultdict(list)
        for path, file in self._files.items():
            by_leaf[fold(path.rpartition("/")[2])].append(file)
        return by_leaf
