"""Finds the Node addons that an app has for Intel Macs and lacks for Apple Silicon."""

import re
from collections.abc import Iterable

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._platforms import without_platform

_NPM_PACKAGE = re.compile(r".*node_modules/((?:@[^/]+/)?[^/]+)/")


def only_for_intel(files: Iterable[File]) -> set[str]:
    """Return their paths. An addon for Linux or Windows alone is usual in a sound app."""
    addons = [file for file in files if file.path.endswith(".node") and file.image]
    served = {name for file in addons if runs_on_mac(file) for name in _names(file)}
    return {file.path for file in addons if not file.arm64 and served.isdisjoint(_names(file))}


def _names(addon: File) -> set[str]:
    """Return what its builds for other platforms share: its npm package, or its own name."""
    package = _NPM_PACKAGE.match(addon.path)
    stem = _bare(addon.path.rpartition("/")[2].partition(".")[0])
    # prebuildify calls the addon of every package `node.napi.node` or `electron.napi.node`.
    own = set() if package and stem in ("node", "electron") else {stem}
    return own | {f"{_bare(package[1])}/"} if package else own


def _bare(name: str) -> str:
    return re.sub(r"[-_.]", "", without_platform(name).lower())
