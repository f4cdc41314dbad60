"""The layout that Gatekeeper demands of a bundle, beyond what its seal lists."""

from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._codesign.blobs import PART_NAMES
from mac_artifact_check._loaders.apps.breaks import Break, Damage
from mac_artifact_check._loaders.apps.bundle import Bundle, Shape
from mac_artifact_check._loaders.apps.layout import FolderTree, join
from mac_artifact_check._loaders.apps.signatures import SIGNATURE_FOLDER

_ALLOWED_BESIDE_CONTENTS = {".DS_Store", "Icon\r", ".LSOverride", ".SoftwareDepot.tracking"}


def lost_links(bundle: Bundle, layout: FolderTree) -> Damage | None:
    """Say what became of a versioned framework's links, if they are no longer links."""
    versions = layout.child(bundle.root, "Versions")
    if bundle.shape is Shape.CONTENTS or versions is None:
        return None
    if bundle.shape is Shape.FLAT:
        return None if bundle.info_file else Damage.LINKS_DROPPED
    return Damage.LINKS_COPIED if bundle.base == join(versions, "Current") else None


def layout_breaks(bundle: Bundle, layout: FolderTree) -> Iterator[Break]:
    if bundle.has_linked_parts:
        yield Break(Damage.LINKED_PART, bundle.root)
    if bundle.shape is Shape.VERSIONED:
        yield from (Break(Damage.STRAY_IN_FRAMEWORK, p) for p in _framework_strays(bundle, layout))
    elif bundle.shape is Shape.CONTENTS:
        for path in layout.children(bundle.root):
            if path != bundle.base and not _is_litter(path, layout, _ALLOWED_BESIDE_CONTENTS):
                yield Break(Damage.STRAY_IN_BUNDLE, path)
    is_embedded = bundle.executable and bundle.executable.macho
    for path in layout.children(join(bundle.base, SIGNATURE_FOLDER)):
        name, file = basename(path), layout.files.get(path)
        is_part = name in PART_NAMES and not is_embedded
        is_empty_cms = name == "CodeSignature" and file and not file.size
        if not (name == "CodeResources" or is_part or is_empty_cms):
            yield Break(Damage.STRAY_IN_BUNDLE, path)


def _framework_strays(bundle: Bundle, layout: FolderTree) -> Iterator[str]:
    versions = join(bundle.root, "Versions")
    for path in layout.children(bundle.root):
        targets = [
            f"Versions/{each}/{basename(path)}" for each in ("Current", basename(bundle.base))
        ]
        is_shortcut = (layout.link_at(path) or "").removeprefix("./") in targets
        is_litter = _is_litter(path, layout, {".DS_Store", "module.map"})
        if not (path == versions or is_shortcut or is_litter):
            yield path
    for path in layout.children(versions):
        is_version = path in layout.folders or basename(path) == "Current"
        if not (is_version or _is_litter(path, layout, {".DS_Store"})):
            yield path


def _is_litter(path: str, layout: FolderTree, names: set[str]) -> bool:
    file = layout.files.get(path)
    is_plain = file is not None and file.symlink is None and not (file.mode or 0) & 0o111
    return is_plain and basename(path) in names
