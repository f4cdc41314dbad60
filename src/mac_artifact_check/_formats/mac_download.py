"""A release asset in one of the Mac's own forms: a dmg, a pkg, an app's folder, or an asar."""

from dataclasses import replace

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.app_folder import read_app_folder
from mac_artifact_check._formats.archive import from_container
from mac_artifact_check._formats.binary import unopened
from mac_artifact_check._formats.compression import unpacked
from mac_artifact_check._formats.containers import reader_for
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import HEAD_BYTES, sniff
from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._formats.unsupported import UnsupportedError


def open_package(named: Package, context: Context) -> Package:
    """Links are not vetted as in other archives: absolute ones are usual in these."""
    path, name = named.origin.path, named.origin.name
    if path.is_dir():
        return from_container(named, read_app_folder(path, name, context), context)
    whole = Extent.whole(path)
    if not (head := whole.read(HEAD_BYTES)):
        raise UnreadableError("it is empty")
    if sniff(head) is Content.LFS_POINTER:
        raise UnreadableError(f"it is {Content.LFS_POINTER.value}")
    if not (read := reader_for(name, head)):
        with unpacked(path, context) as stream:  # FreeBSD's .pkg files are compressed tars
            if name.lower().endswith("pkg") and not stream.compressed:
                raise UnreadableError("it is not an installer package")
        return unopened(named)
    try:
        contents = read(whole, context)
    except UnsupportedError as reason:
        return replace(named, format="other", not_checked=(f"{name} was not opened: {reason}.",))
    return from_container(named, contents, context)
