"""What goes wrong with a package's files when a Mac unpacks them."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname, join, normpath

from mac_artifact_check._formats.members import MAX_PATH, MAX_SYMLINKS
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._loaders.tree import fold


def clashing_files(plan: Plan) -> Iterator[list[File]]:
    """Each set of different files whose names a Mac takes for the same."""
    by_folded_path = defaultdict(list)
    for path, file in plan.package.files.items():
        by_folded_path[fold(path)].append(file)
    return (files for files in by_folded_path.values() if files[1:] and _differ(plan, files))


def _differ(plan: Plan, files: list[File]) -> bool:
    if len({(file.size, file.macho, file.symlink) for file in files}) > 1:
        return True
    small = files[0].size <= plan.limits.read_bytes and files[0].symlink is None
    return small and len({hash(plan.package.read(file.path)) for file in files}) > 1


def flattened_symlink_target(plan: Plan, file: File) -> File | None:
    """The binary that a text file names, if it is a symlink that was turned into text."""
    if file.path not in plan.package.files:
        return None
    for _ in range(MAX_SYMLINKS):
        if file.content is not Content.OTHER or file.size > MAX_PATH:
            break
        text = plan.package.read_member(file.member).decode(errors="replace").strip()
        target = plan.tree.find(normpath(join(dirname(file.path), text))) if text else None
        if not target or not plan.tree.owns(target):
            return None
        file = target
    return file if file.macho else None
