"""Native files whose loader is absent or not understood, judged by their names and bytes."""

from collections.abc import Sequence
from typing import NamedTuple

from mac_artifact_check._doubts.files import MaybeUnused
from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.library_names import (
    has_arm64,
    has_mac_name,
    is_for_macos,
    library_key,
)
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._loaders.jvm.components import Component
from mac_artifact_check._loaders.plan import Opening, Usage
from mac_artifact_check._platforms import names_intel, names_mac, platform_in


class Unserved(NamedTuple):
    """Libraries that are there for other platforms, with no arm64 Mac build beside them."""

    files: tuple[File, ...]
    certain: bool  # Intel Macs are served, and Apple Silicon gets nothing at all
    component: Component = Component()


def _claims_apple_silicon(file: File, package: Package, has_macho: bool) -> bool:
    if names_intel(file.path):
        return False
    if file.content is Content.OTHER and file.size:  # a symbolic link, zipped as text
        return False
    named = platform_in(file.path)
    names_arm = named.arm64 or named.universal
    if is_for_macos(file):
        return package.claims.arm64 or names_arm
    if file.macho:  # for iOS or its like
        return names_mac(file.path) or package.claims.arm64
    return (has_mac_name(file) and names_arm) or (package.claims.arm64 and not has_macho)


def _is_sibling(other: Package, package: Package) -> bool:
    return other is package or other.claims.project == package.claims.project


def sort_out(
    files: Sequence[File], package: Package, class_path: ClassPath
) -> tuple[list[tuple[File, Opening]], list[Unserved]]:
    """Return the files to check, and those whose arm64 build is missing."""
    visible = (*class_path.natives.values(), *files)
    served = {library_key(file.path) for file in visible if has_arm64(file)}
    has_macho = any(file.macho for file in package.files.values())
    project = (each for each in class_path.packages if _is_sibling(each, package))
    has_own_arm64 = any(has_arm64(file) for each in project for file in each.files.values())
    entries: list[tuple[File, Opening]] = []
    intel = []
    for file in files:
        if _claims_apple_silicon(file, package, has_macho):
            entries.append((file, Usage.CERTAIN))
        elif has_arm64(file) or (file.macho and file.macho.damage and not names_intel(file.path)):
            entries.append(
                (file, MaybeUnused.NAMED_FOR_OTHERS if names_intel(file.path) else Usage.CERTAIN)
            )
        elif is_for_macos(file) and library_key(file.path) not in served:
            intel.append(file)
    claimed = {library_key(file.path) for file, _ in entries}
    by_library: dict[str, list[File]] = {}
    for file in intel:
        if (key := library_key(file.path)) not in claimed:
            by_library.setdefault(key, []).append(file)
    unserved = []
    certain = not has_own_arm64
    for builds in by_library.values():
        if mislabelled := [
            file
            for file in builds
            if not names_intel(file.path) or (certain and package.claims.arm64)
        ]:
            entries.append((mislabelled[0], Usage.CERTAIN if certain else JarDoubt.NEED_UNKNOWN))
        else:
            unserved.append(Unserved(tuple(builds), certain))
    return entries, unserved or _every_system_but_macos(files, class_path)


def _every_system_but_macos(files: Sequence[File], class_path: ClassPath) -> list[Unserved]:
    """Return the libraries that both Linux and Windows have, if there is no Mac code at all.

    A library for one system is often a helper that only it needs; one for two is not.
    """
    if any(file.content is Content.MACHO for file in (*class_path.natives.values(), *files)):
        return []
    windows = {library_key(file.path) for file in files if file.content is Content.PE}
    both = [f for f in files if f.content is Content.ELF and library_key(f.path) in windows]
    return [Unserved(tuple(both), certain=False)] if both else []
