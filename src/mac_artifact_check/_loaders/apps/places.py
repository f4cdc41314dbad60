"""Tells the apps that users open from those that a release only carries."""

from collections.abc import Iterable
from enum import Enum, auto
from posixpath import commonpath

from mac_artifact_check._formats.envelopes import Installer
from mac_artifact_check._formats.loadable import is_code
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.apps.bundle import Bundle
from mac_artifact_check._loaders.apps.layout import PACKED, ancestors


class Arrival(Enum):
    DOWNLOADED = auto()  # it is what users take out of the download, so Gatekeeper judges it
    INSTALLED = auto()  # Installer puts it in place, and sets no quarantine
    BURIED = auto()  # it lies deep among other files, and may never be opened


def outermost(apps: Iterable[Bundle]) -> dict[str, Bundle]:
    """Return the apps that lie in no other app, by their folder. Outer apps must come first."""
    found: dict[str, Bundle] = {}
    for app in apps:
        if not holder(app.root, found):
            found[app.root] = app
    return found


def holder(path: str, apps: dict[str, Bundle]) -> Bundle | None:
    """Return the innermost of these apps that is, or holds, the path."""
    return next((apps[folder] for folder in ancestors(path) if folder in apps), None)


def is_installed(path: str, package: Package) -> bool:
    return any(isinstance(e, Installer) and path.startswith(e.prefix) for e in package.envelopes)


def arrivals(apps: Iterable[Bundle], package: Package) -> dict[str, Arrival]:
    """Return how each app reaches the user, by its folder."""
    wrapper = commonpath(list(package.files) or [""]) + "/"  # the folders that hold everything
    found = {}
    for app in apps:
        inside = f"{app.root}/".removeprefix(wrapper).rpartition(f"{PACKED}/")[2]
        is_near_top = inside.count("/") <= 2 or wrapper.startswith(f"{app.root}/")
        if is_installed(app.root, package):
            found[app.root] = Arrival.INSTALLED
        else:
            found[app.root] = Arrival.DOWNLOADED if is_near_top else Arrival.BURIED
    if list(found.values()) == [Arrival.BURIED] and _is_the_product(next(iter(found)), package):
        return dict.fromkeys(found, Arrival.DOWNLOADED)
    return found


def _is_the_product(root: str, package: Package) -> bool:
    """Whether the app is most of the download, and no other code there could be what uses it."""
    inside, outside = 0, 0
    for path, file in package.files.items():
        if path.startswith(f"{root}/"):
            inside += file.size
        elif ".dSYM/" not in path and not root.startswith(f"{path}{PACKED}/"):
            is_script = file.size and file.symlink is None and (file.mode or 0) & 0o111
            if is_script or is_code(file):
                return False
            outside += file.size
    return inside > outside
