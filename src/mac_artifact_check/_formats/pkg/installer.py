"""Opens a pkg file, and lays its files out where Installer would put them."""

import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.envelopes import InstallerComponent
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.jar import NESTED
from mac_artifact_check._formats.members import MAX_PATH, clean_name
from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.pkg.overlaps import Overlaps
from mac_artifact_check._formats.pkg.payload import cpio_members, expand_payload
from mac_artifact_check._formats.pkg.xar import XarMember, read_xar
from mac_artifact_check._formats.stored import StoredMember, contents_of

_RUN_DURING_INSTALL = ("Scripts", "PlugIns", "Plugins")


def read_pkg(archive: Extent, context: Context) -> Contents:
    members, envelope = read_xar(archive, context)
    components = {
        name.removesuffix("PackageInfo"): _component(member.xml(context))
        for name, member in members.items()
        if posixpath.basename(name) == "PackageInfo"
    }
    distribution = members["Distribution"].xml(context) if "Distribution" in members else None
    if not components and distribution is None:
        raise UnreadableError("it is not an installer package: it has no PackageInfo")
    overlaps = Overlaps()
    laid_out = _laid_out(members, components, overlaps, archive.size, context)
    contents = contents_of(laid_out, archive.size, context)
    files = {file.path: file for file in contents.files}
    envelope = envelope._replace(distribution=distribution, components=(*components.values(),))
    return contents._replace(
        files=[_relocated(file, files, contents.folders) for file in contents.files],
        envelopes=(envelope,),
        unopened=overlaps.unopened(),
    )


def _component(info: Element) -> InstallerComponent:
    return InstallerComponent(
        info.get("identifier", ""),
        info.get("version", ""),
        posixpath.normpath("/" + info.get("install-location", "").lstrip("/")),
        tuple(script.tag for script in info.findall("scripts/*")),
    )


def _laid_out(
    members: dict[str, XarMember],
    components: dict[str, InstallerComponent],
    overlaps: Overlaps,
    packed: int,
    context: Context,
) -> Iterator[StoredMember]:
    """Every payload's members under its install location, and the files that only run."""
    total = 0
    for name, member in members.items():
        folder, leaf = name[: name.rfind("/") + 1], posixpath.basename(name)
        if leaf == "Payload" and folder in components:
            prefix = f"{components[folder].location}/".lstrip("/")
        elif leaf in _RUN_DURING_INSTALL:
            prefix = name + NESTED
        else:
            continue
        cpio = expand_payload(member.unpacked(context), context)
        total += cpio.size
        context.enforce_size(packed, total, 0)
        for stored in cpio_members(cpio):
            clean_name(stored.name)  # refuses a path that climbs out of the install location
            path = posixpath.normpath(prefix + stored.name)
            if overlaps.admit(folder.rstrip("/"), path, stored.data):
                yield stored._replace(name=path)


def _relocated(file: File, files: dict[str, File], folders: frozenset[str]) -> File:
    """The file with the absolute paths that this installer fills turned into relative ones."""
    if not file.macho or not (image := file.image) or NESTED in file.path:
        return file
    root = "@loader_path" + "/.." * file.path.count("/")

    def rewrite(path: str) -> str:
        place = (
            posixpath.normpath(path)[1:] if path.startswith("/") and len(path) < MAX_PATH else ""
        )
        filled = place in folders
        while place and not filled:  # one of its folders may be a link, such as Versions/Current
            filled, place = place in files, posixpath.dirname(place).lstrip("/")
        return root + path if filled else path

    image = image._replace(
        links=tuple(link._replace(name=rewrite(link.name)) for link in image.links),
        rpaths=tuple(map(rewrite, image.rpaths)),
    )
    return file._replace(macho=file.macho._replace(image=image))
