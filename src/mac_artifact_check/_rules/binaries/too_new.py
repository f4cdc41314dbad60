"""What a file uses that an older macOS lacks, because it was built for a newer one."""

from collections import defaultdict
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Miss
from mac_artifact_check._loaders.symbols import Unbound
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._versions import MacOS


class NewerUse(NamedTuple):
    since: MacOS
    library: str  # its file name; empty for a symbol that names none
    symbol: str = ""  # empty where the whole library is new
    lazy: bool = False  # the file loads without it, and fails at the first call


def added_in(miss: Miss) -> MacOS | None:
    """The macOS that brought the library, if only older ones lack it."""
    last = miss.macos[-1].last if miss.macos else None
    return last and last.next()


def follows_from_target(inspection: Inspection, file: File, since: MacOS | None) -> bool:
    """Whether the file may use something this new because of the macOS that it is built for.

    `min-os` then reports it, since the deployment target is the one thing to change.
    """
    minos = file.arm64 and file.arm64.minos
    return bool(since and minos and inspection.oldest_claimed < since <= minos)


def newer_uses(inspection: Inspection) -> dict[str, list[NewerUse]]:
    """By each file's path, newest first."""
    uses: dict[str, dict[NewerUse, None]] = defaultdict(dict)

    def add(file: File, since: MacOS | None, library: str, unbound: Unbound | None) -> None:
        if since and follows_from_target(inspection, file, since):
            symbol = (unbound.symbol.name, unbound.is_lazy(inspection.plan)) if unbound else ()
            uses[file.path][NewerUse(since, basename(library), *symbol)] = None

    for miss in (miss for load in inspection.prediction.loads for miss in load.misses):
        add(miss.importer, added_in(miss), miss.link.name, None)
    for each in inspection.unbound:
        add(each.importer, each.introduced, each.library, each)
    return {path: sorted(found, reverse=True) for path, found in uses.items()}
