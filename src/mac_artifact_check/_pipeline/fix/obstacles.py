"""What stands between a fault's edits and `fix` making them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._codesign.bundles import sealed_bundle_of
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._formats.members import is_jar
from mac_artifact_check._formats.package import File
from mac_artifact_check._pipeline.intake import Opened
from mac_artifact_check._remedy import refusal
from mac_artifact_check._remedy.edits import Copy, Edit, LinkProvider, Relink, Retag, Sign
from mac_artifact_check._remedy.jar_signature import signature_files

RAISE_MIN_MACOS, DROP_SIGNATURE = "--raise-min-macos", "--drop-signature"


class Obstacle(NamedTuple):
    reason: str  # a clause
    flag: str = ""  # what the user can pass to remove it, if anything


def library_flag(name: str) -> str:
    return f"--library=PATH/TO/{name}"


class Obstacles:
    """Those of one artifact. Whether an edit fits a file's header shows only when it is tried."""

    def __init__(self, file: Opened) -> None:
        self._file, self._package = file, file.package

    def to(self, edits: Sequence[Edit]) -> list[Obstacle]:
        """The obstacles to making all these edits, led by any that no flag removes."""
        found = dict.fromkeys(each for edit in edits for each in self._to_edit(edit))
        return sorted(found, key=lambda obstacle: bool(obstacle.flag))

    def _to_edit(self, edit: Edit) -> Iterator[Obstacle]:
        file = self._members.get("!/".join(edit.place))
        if reason := self._why_never(edit):
            yield Obstacle(reason)
        if self._is_signed_jar:
            yield Obstacle(refusal.SIGNED_JAR, DROP_SIGNATURE)
        match edit:
            case Sign(has_certificate=True):
                yield Obstacle(refusal.CERTIFICATE, DROP_SIGNATURE)
            case Copy(source=link, outside=True):
                name = basename(link)
                reason = f"it needs an arm64 build of {name}; pass that file with `--library`"
                yield Obstacle(reason, library_flag(name))
            case Relink(arm64_only=True) if file and not file.arm64:
                yield Obstacle("it has no arm64 code, so it needs a new build")
            case LinkProvider():
                yield Obstacle("it needs a new build, or a `--library` that defines the symbols")
            case Retag(raises_to=version) if version:
                reason = f"the wheel would then install only on macOS {version} and later"
                yield Obstacle(f"{reason}; pass `{RAISE_MIN_MACOS}` to allow that", RAISE_MIN_MACOS)

    def _why_never(self, edit: Edit) -> str:
        package, ecosystem = self._package, ecosystem_of(self._package)
        if self._file.carrier:
            return f"it is inside {self._file.carrier}; unpack that, and mend the files in it"
        if bundle := sealed_bundle_of("!/".join(edit.place), self._members):
            return refusal.sealed(bundle)
        if (
            package.envelopes
            or not all(map(is_jar, edit.container))
            or package.origin.path.is_dir()
        ):
            return "`fix` does not rewrite folders, disk images, installers or asar archives"
        if ecosystem.is_one_file and isinstance(edit, Copy):
            return "a library cannot be added to a single file; pack the file in an archive first"
        return ecosystem.why_not_rewritten

    @cached_property
    def _members(self) -> dict[str, File]:
        return {file.member: file for file in self._package.files.values()}

    @cached_property
    def _is_signed_jar(self) -> bool:
        return bool(signature_files(self._members))
