"""Collects the links that lead nowhere."""

from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Load, Miss
from mac_artifact_check._loaders.plan import Suppliers
from mac_artifact_check._macos.symbols import exported_by
from mac_artifact_check._rules.binaries.too_new import added_in, follows_from_target
from mac_artifact_check._rules.core.inspection import Inspection


class BrokenLink(NamedTuple):
    loads: list[Load]  # all that meet it
    miss: Miss
    shipped: File | None  # a library of that name elsewhere in the artifact
    suppliers: Suppliers | None

    @property
    def name(self) -> str:
        return self.miss.link.name

    @property
    def system_copy(self) -> str:
        """The library of this name in macOS, unless that is known to lack what the file imports.

        GNU libiconv, for one, has the same file name as Apple's and other names for its functions.
        """
        image, copy = self.miss.importer.image, self.miss.system_copy
        if not (image and copy):
            return ""
        ordinal = image.links.index(self.miss.link) + 1
        needed = (each.name for each in image.imports if each.ordinal == ordinal and not each.weak)
        return "" if any(exported_by(copy, name) is False for name in needed) else copy


def is_fixed(link: str) -> bool:
    return link.startswith("/")


def broken_links(inspection: Inspection, *, fixed: bool) -> list[BrokenLink]:
    """Each link in the package's own files that some load does not find."""
    plan, found = inspection.plan, {}
    for load in inspection.prediction.loads:
        for miss in load.misses:
            name, importer = miss.link.name, miss.importer
            if is_fixed(plan.installed_path(name)) != fixed or not plan.tree.owns(importer):
                continue
            if follows_from_target(inspection, importer, added_in(miss)):
                continue
            if (key := (importer.path, name)) not in found:
                shipped = plan.tree.binary_named(basename(name))
                is_open = miss.macos and not (fixed or shipped)
                suppliers = plan.link_suppliers(name, importer) if is_open else None
                found[key] = BrokenLink([], miss, shipped, suppliers)
            found[key].loads.append(load)
    return list(found.values())
