"""What a format's runner is given."""

from collections.abc import Sequence
from typing import NamedTuple

from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import Signing


class Job(NamedTuple):
    package: Package
    plan: Plan | None  # None for another platform's package, and where it tells nothing of the host
    companions: Sequence[Package]  # of the same format, and meant for this machine
    siblings: Sequence[Package]  # the other artifacts, likewise
    is_one_file: bool = False  # they are bare binaries, and not archives
    signed: tuple[Signing, ...] = ()  # its apps, disk images and installers, for a Mac to judge
