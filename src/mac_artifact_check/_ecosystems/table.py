"""One row for each format that `_formats` opens."""

from collections.abc import Mapping

from mac_artifact_check._ecosystems.assets import Archives, BareFiles, OtherFiles
from mac_artifact_check._ecosystems.conda import CondaPackages
from mac_artifact_check._ecosystems.ecosystem import Ecosystem
from mac_artifact_check._ecosystems.jars import Jars
from mac_artifact_check._ecosystems.npm import NpmPackages
from mac_artifact_check._ecosystems.wheels import Wheels
from mac_artifact_check._formats.package import Package
from mac_artifact_check._model import Artifact

ECOSYSTEMS: Mapping[str, Ecosystem] = {
    "wheel": Wheels(),
    "jar": Jars(),
    "npm": NpmPackages(),
    "conda": CondaPackages(),
    "archive": Archives(),
    "binary": BareFiles(),
    "other": OtherFiles(),
}


def ecosystem_of(item: Package | Artifact) -> Ecosystem:
    """A stored report may come from a later version, so an unknown format counts as an archive."""
    return ECOSYSTEMS.get(item.format, ECOSYSTEMS["archive"])
