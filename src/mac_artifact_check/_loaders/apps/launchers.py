"""What keeps an app or an installer from starting natively, before any of its code runs."""

from collections.abc import Iterator
from enum import Enum, auto
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._formats.envelopes import Installer
from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._loaders.apps.bundle import Bundle, read_bundle
from mac_artifact_check._loaders.apps.layout import PACKED, FolderTree
from mac_artifact_check._macho.facts import FileType


class Flaw(Enum):
    NO_EXECUTABLE = auto()
    NO_APP_FOLDER = auto()  # the archive holds what was in it
    OTHER_CASE = auto()  # the executable is found only on a volume that ignores letter case
    SCRIPT_NOT_EXECUTABLE = auto()
    SCRIPT_UNDER_ROSETTA = auto()
    INSTALLER_UNDER_ROSETTA = auto()


class LauncherFlaw(NamedTuple):
    flaw: Flaw
    path: str  # of the app or the installer; empty if that is the artifact itself
    executable: str = ""  # as Info.plist names it


def app_flaws(app: Bundle) -> Iterator[LauncherFlaw]:
    """An Info.plist that cannot be read names no executable, so nothing is known of it."""
    if app.info is None:
        return
    file, flaws = app.executable, []
    if file is None or not file.size:
        flaws.append(Flaw.NO_EXECUTABLE)
    else:
        stated, found = basename(app.executable_name), basename(file.path)
        if app.info_file and stated != found and stated.lower() == found.lower():
            flaws.append(Flaw.OTHER_CASE)
        if file.content is Content.OTHER:  # the rules for binaries judge the rest
            if file.mode is not None and not file.mode & 0o111:
                flaws.append(Flaw.SCRIPT_NOT_EXECUTABLE)
            if not app.prefers_arm64:
                flaws.append(Flaw.SCRIPT_UNDER_ROSETTA)
    yield from (LauncherFlaw(flaw, app.root, app.executable_name) for flaw in flaws)


def packing_flaws(package: Package, layout: FolderTree) -> Iterator[LauncherFlaw]:
    """A JDK may have Contents at its top too, but its main executable is a library."""
    if layout.file_at("Contents/Info.plist"):
        app = read_bundle(package, layout, "")
        image = app.executable.image if app.executable else None
        if image and image.file_type is FileType.EXECUTABLE:
            yield LauncherFlaw(Flaw.NO_APP_FOLDER, "", app.executable_name)


def installer_flaws(package: Package) -> Iterator[LauncherFlaw]:
    for installer in package.envelopes:
        if isinstance(installer, Installer) and installer.distribution is not None:
            options = installer.distribution.iter("options")
            if not any("arm64" in each.get("hostArchitectures", "") for each in options):
                path = installer.prefix.removesuffix(f"{PACKED}/")
                yield LauncherFlaw(Flaw.INSTALLER_UNDER_ROSETTA, path)
