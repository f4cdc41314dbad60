"""The installed files of a package and its companions, looked up as macOS would."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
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


def _key(path: str) -> str:
    # One environment has one Python, whichever version each wheel's layout names.
    return _PYTHON_FOLDER.sub("lib/python3.x", fold(path))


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
        """A Mach-O file with this name, and an arm64 one if there is any."""
        return self._best_by_leaf.get(fold(leaf))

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
            file = self._files.get(here) or self._folded.get(_key(here))
            if file and file.symlink is not None:
                hops += 1
                if hops > MAX_SYMLINKS or file.symlink.startswith("/"):
                    return None
                pending += file.symlink.split("/")[::-1]
            elif file and not pending:
                return file
            elif _key(here) in self._folders:
                folder = here
            else:
                return None
        return None

    @cached_property
    def _folded(self) -> dict[str, File]:
        return {_key(path): file for path, file in self._files.items()}

    @cached_property
    def _folders(self) -> set[str]:
        folders = {"", "bin", "lib"}  # every environment has these
        for path in self._folded:
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _best_by_leaf(self) -> dict[str, File]:
        images = (file for file in reversed(self._files.values()) if file.image)
        return {fold(basename(f.path)): f for f in sorted(images, key=lambda f: bool(f.arm64))}

    @cached_property
    def _by_leaf(self) -> dict[str, list[File]]:
        by_leaf = defaultdict(list)
        for path, file in self._files.items():
            by_leaf[fold(basename(path))].append(file)
        return by_leaf
