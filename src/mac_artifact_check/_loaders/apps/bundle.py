"""Finds a bundle's parts as macOS does: its Info.plist, and the main executable that it names."""

from contextlib import suppress
from enum import Enum, auto
from posixpath import basename, splitext
from typing import NamedTuple

from mac_artifact_check._codesign.plists import Plist, read_plist, text_at
from mac_artifact_check._errors import UsageError
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._loaders.apps.layout import FolderTree, join
from mac_artifact_check._versions import MacOS


class Shape(Enum):
    CONTENTS = auto()  # an app or a plug-in
    VERSIONED = auto()  # a framework with Versions/Current
    FLAT = auto()


class Bundle(NamedTuple):
    root: str
    shape: Shape
    base: str  # the folder whose files are sealed
    info_file: File | None
    info: Plist | None  # None if Info.plist is there and cannot be read
    executable_name: str
    executable: File | None
    has_linked_parts: bool  # the main executable or Info.plist is a link

    @property
    def name(self) -> str:
        return basename(self.root)

    @property
    def min_macos(self) -> MacOS | None:
        """The oldest macOS on which Info.plist lets it open."""
        info = self.info or {}
        by_cpu = info.get("LSMinimumSystemVersionByArchitecture")
        stated = text_at(by_cpu, "arm64") if isinstance(by_cpu, dict) else ""
        with suppress(UsageError):
            return MacOS.parse(stated or text_at(info, "LSMinimumSystemVersion"))
        return None

    @property
    def prefers_arm64(self) -> bool:
        """Whether Info.plist keeps macOS from starting a script under Rosetta."""
        info = self.info or {}
        priority = info.get("LSArchitecturePriority")
        first = priority[0] if isinstance(priority, list) and priority else priority
        return first in ("arm64", "arm64e") or bool(info.get("LSRequiresNativeExecution"))


def read_bundle(package: Package, layout: FolderTree, root: str, name: str = "") -> Bundle:
    """`name` is that of the main executable, for when Info.plist states none."""
    if (base := layout.resolve(join(root, "Contents"))) in layout.folders:
        shape, info_places, folders = Shape.CONTENTS, ["Info.plist"], ["MacOS", ".", ".."]
    else:
        base = layout.resolve(join(root, "Versions/Current"))
        shape = Shape.VERSIONED if base in layout.folders else Shape.FLAT
        info_places, folders = ["Resources/Info.plist", "Info.plist"], ["."]
    base = root if base is None or shape is Shape.FLAT else base
    info_file, info_is_link = _first_file(layout, base, info_places)
    info: Plist | None = {}
    if info_file:
        is_readable = info_file.content is not Content.UNKNOWN
        info = read_plist(package.read(info_file.path)) if is_readable else None
    name = text_at(info or {}, "CFBundleExecutable") or name or splitext(basename(root))[0]
    executable, is_link = _first_file(layout, base, [f"{folder}/{name}" for folder in folders])
    return Bundle(root, shape, base, info_file, info, name, executable, info_is_link or is_link)


def find_apps(package: Package, layout: FolderTree) -> list[Bundle]:
    """Return every Mac app, outer ones before those that they hold."""
    roots = sorted(
        folder
        for folder in layout.folders
        if folder.lower().endswith(".app") and layout.child(folder, "Contents")
    )
    return [read_bundle(package, layout, root) for root in roots]


def _first_file(layout: FolderTree, base: str, places: list[str]) -> tuple[File | None, bool]:
    """Return the first of these that exists, and whether its own name is a link."""
    for place in places:
        if file := layout.file_at(path := join(base, place)):
            folder, _, name = path.rpartition("/")
            return file, layout.child(layout.resolve(folder) or "", name) != file.path
    return None, False
