"""Compares the checksum files among the inputs with the Apple Silicon assets that they list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.asset_name import stem_of
from mac_artifact_check._formats.checksums import (
    can_verify,
    digests_like,
    named_after,
    read_checksums,
)
from mac_artifact_check._limits import Limits
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._platforms import names_mac, names_other_platform
from mac_artifact_check._rules.bad_checksum import mismatch


def checksum_faults(
    listing: Opened, inputs: Intake, limits: Limits
) -> Iterator[Fault[Any] | NotChecked]:
    origin = listing.package.origin
    limits.enforce("read_bytes", origin.path.stat().st_size, origin.name)
    lines = list(read_checksums(origin.name, origin.path.read_bytes()))
    if not (lines and can_verify(origin.name)):
        yield NotChecked("", f"The checksums in {origin.name}, whose form is not supported.")
        return
    stated = defaultdict(list)
    for path, digest in lines:
        if names_mac(basename(path)) or not names_other_platform(dirname(path)):
            stated[basename(path)].append(digest)
    subject, names = named_after(origin.name), {each.package.origin.name for each in inputs.judged}
    if names.isdisjoint(stated) and subject in {*names, *map(stem_of, names)}:
        # It may be for the program inside the archive, so a mismatch would prove nothing.
        yield NotChecked("", f"The checksums in {origin.name}, which name no file that was given.")
    for asset in inputs.judged:
        name = asset.package.origin.name
        if name not in stated:
            continue
        # Each platform's folder may have a program of one name, and a list of its own.
        namesakes = [each for each in inputs.files if each.package.origin.name == name]
        if not any(_matches(each, stated[name]) for each in namesakes):
            digest = stated[name][0]
            actual = next(digests_like(digest, asset.package.origin.path, asset.sha256 or ""))
            yield mismatch(asset.id, origin.name, digest, actual)


def _matches(file: Opened, digests: Sequence[str]) -> bool:
    path = file.package.origin.path
    by_length = {len(digest): digest for digest in digests}
    actual = (e for like in by_length.values() for e in digests_like(like, path, file.sha256 or ""))
    return path.is_file() and any(each in digests for each in actual)
