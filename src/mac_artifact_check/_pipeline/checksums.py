"""Compares the checksum files among the inputs with the Apple Silicon assets that they list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.asset_name import stem_of
from mac_artifact_check._formats.checksums import (
    StatedChecksum,
    can_verify,
    digests_like,
    is_checksum_file,
    named_after,
    read_checksums,
)
from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._formats.update_manifest import is_update_manifest, read_update_manifest
from mac_artifact_check._limits import Limits
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._platforms import names_mac, names_other_platform
from mac_artifact_check._rules.bad_checksum import mismatch
from mac_artifact_check._text import decoded


def states_checksums(file: Opened) -> bool:
    origin = file.package.origin
    is_named_so = is_checksum_file(origin.name) or is_update_manifest(origin.name)
    return is_named_so and is_side_file(file.package) and origin.path.is_file()


def checksum_faults(
    listing: Opened, inputs: Intake, limits: Limits
) -> Iterator[Fault[Any] | NotChecked]:
    """A fault for each asset that one checksum file gets wrong, or why it could not be used."""
    origin = listing.package.origin
    limits.enforce("read_bytes", origin.path.stat().st_size, origin.name)
    content = origin.path.read_bytes()
    text = decoded(content)
    if is_update_manifest(origin.name):
        yield from _compare(origin.name, read_update_manifest(content), inputs)
    elif can_verify(origin.name) and (lines := list(read_checksums(origin.name, text))):
        yield from _compare(origin.name, lines, inputs)
        unread = {basename(word.strip("*():")) for word in text.split()}
        unread -= {basename(line.path) for line in lines}
        for asset in (each for each in inputs.judged if each.package.origin.name in unread):
            yield NotChecked(asset.id, f"Its checksum: its line in {origin.name} is malformed.")
    else:
        yield NotChecked("", f"The checksums in {origin.name}: their format is not supported.")


def _compare(
    listing: str, lines: Sequence[StatedChecksum], inputs: Intake
) -> Iterator[Fault[Any] | NotChecked]:
    stated = defaultdict(list)
    for path, digest in lines:
        if names_mac(basename(path)) or not names_other_platform(dirname(path)):
            stated[basename(path)].append(digest)
    subject, names = named_after(listing), {each.package.origin.name for each in inputs.judged}
    if names.isdisjoint(stated) and subject in {*names, *map(stem_of, names)}:
        # It may be for the program inside the archive, so a mismatch would prove nothing.
        yield NotChecked("", f"The checksums in {listing}: they name no file that was given.")
    for asset in inputs.judged:
        name = asset.package.origin.name
        # electron-builder lists a file by the name that it uploads it under.
        digests = stated.get(name) or stated.get(name.replace(" ", "-"))
        if not digests:
            continue
        # Each platform's folder may have a program of one name, and a list of its own.
        namesakes = [each for each in inputs.files if each.package.origin.name == name]
        if not any(_matches(each, digests) for each in namesakes):
            actual = next(digests_like(digests[0], asset.package.origin.path, asset.sha256 or ""))
            yield mismatch(asset.id, listing, digests[0], actual)


def _matches(file: Opened, digests: Sequence[str]) -> bool:
    path = file.package.origin.path
    by_length = {len(digest): digest for digest in digests}
    actual = (e for like in by_length.values() for e in digests_like(like, path, file.sha256 or ""))
    return path.is_file() and any(each in digests for each in actual)
