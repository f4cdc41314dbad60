"""A package's files as folders, for walking a bundle as codesign does."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from mac_artifact_check._formats.members import MAX_SYMLINKS
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.tree import fold

PACKED = "!"  # ends the name of the folder that stands for an inner container's contents


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def ancestors(path: str) -> Iterator[str]:
    """Yield the path and each folder around it, the last being the package's top, ""."""
    yield path
    while path:
        yield (path := path.rpartition("/")[0])


class FolderTree:
    def __init__(self, package: Package) -> None:
        self.files = package.files
        self._children: dict[str, dict[str, str]] = defaultdict(dict)  # paths, by folded name
        self.folders = {"", *package.folders}
        for path in (*package.files, *package.folders):
            while path:
                folder, _, name = path.rpartition("/")
                is_known = folder in self._children
                self._children[folder].setdefault(fold(name), path)
                self.folders.add(folder)
                path = "" if is_known else folder

    def children(self, folder: str) -> list[str]:
        """Return the paths in a folder, without what is packed inside its archives."""
        paths = self._children.get(folder, {}).values()
        return [path for path in paths if not (path.endswith(PACKED) and path[:-1] in self.files)]

    def walk(self, folder: str, stop_at: Callable[[str], bool]) -> Iterator[str]:
        """Yield the files and links below a folder, and the folders at which it is told to stop."""
        pending = self.children(folder)
        while pending:
            path = pending.pop()
            if path in self.files or stop_at(path):
                yield path
            else:
                pending += self.children(path)

    def child(self, folder: str, name: str) -> str | None:
        """Return the path of what a folder holds under this name, without following a link."""
        return self._children.get(folder, {}).get(fold(name))

    def resolve(self, path: str) -> str | None:
        """Return the file or folder that a path leads to through links, if it is in the package."""
        pending, here, hops = path.split("/")[::-1], "", 0
        while pending:
            part = pending.pop()
            if part == ".." and here:
                here = here.rpartition("/")[0]
            elif part not in ("", "."):
                if (found := self.child(here, part)) is None:
                    return None
                if (target := self.link_at(found)) is None:
                    here = found
                elif (hops := hops + 1) > MAX_SYMLINKS or target.startswith("/"):
                    return None
                else:
                    pending += target.split("/")[::-1]
        return here

    def file_at(self, path: str) -> File | None:
        """Return the regular file that a path leads to."""
        return self.files.get(self.resolve(path) or "")

    def link_at(self, path: str) -> str | None:
        return self.files[path].symlink if path in self.files else None
