"""What is opened in a release asset that holds apps: their programs, helpers and addons."""

from collections.abc import Sequence
from dataclasses import replace
from posixpath import dirname

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.files import MaybeUnused, Unneeded
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.apps.addons import only_for_intel
from mac_artifact_check._loaders.apps.bundle import find_apps
from mac_artifact_check._loaders.apps.layout import FolderTree
from mac_artifact_check._loaders.apps.places import Arrival, arrivals, holder, outermost
from mac_artifact_check._loaders.assets import AssetPlan
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Usage
from mac_artifact_check._loaders.shipped import is_sample
from mac_artifact_check._versions import FIRST_ARM64


class AppPlan(AssetPlan):
    def __init__(self, package: Package, companions: Sequence[Package]) -> None:
        apps = [app for app in find_apps(package, FolderTree(package)) if not is_sample(app.root)]
        outer = outermost(apps)
        buried = {
            root for root, way in arrivals(outer.values(), package).items() if way is Arrival.BURIED
        }
        self._opened = {root: app for root, app in outer.items() if root not in buried}
        # Electron and Chromium cannot work without the helper apps that they keep in Frameworks.
        helper_folders = {f"{app.base}/Frameworks" for app in self._opened.values()}
        self._needed = {
            app.executable.path
            for app in apps
            if app.executable and (app.root in self._opened or dirname(app.root) in helper_folders)
        }
        self._intel_addons = only_for_intel(package.files.values())
        stated = [app.min_macos for app in self._opened.values()]
        if stated and all(stated) and not package.claims.min_macos:
            oldest = max(min(filter(None, stated)), FIRST_ARM64)
            package = replace(package, claims=package.claims._replace(min_macos=oldest))
        super().__init__(package, companions)

    def place(self, file: File) -> str:
        """An app's own name says nothing about the platform of the files in it."""
        app = holder(file.path, self._opened)
        return file.path.removeprefix(f"{app.root}/") if app else super().place(file)

    def is_main(self, file: File) -> bool:
        if not (app := holder(file.path, self._opened)):
            return super().is_main(file)
        if app.executable and app.executable.macho:
            return file is app.executable
        # A script starts the app, most likely by running a program that lies beside it.
        return dirname(file.path) == f"{app.base}/MacOS"

    def opening(self, entry: EntryPoint) -> Opening:
        is_needed = entry.file.path in self._needed and runs_on_mac(entry.file)
        return Usage.CERTAIN if is_needed else super().opening(entry)

    def stray_opening(self, entry: EntryPoint) -> Opening:
        opening, path = super().stray_opening(entry), entry.file.path
        if opening is Unneeded.OTHER_PLATFORM and path in self._intel_addons:
            app = holder(path, self._opened)
            if app and app.executable and app.executable.arm64:
                return MaybeUnused.INTEL_ADDON
        return opening

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        return None if file.path in self._needed else super().exec_bit_doubt(file)
