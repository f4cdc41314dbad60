"""Follows one artifact through the rounds: what was tried on it, and what came of that."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import basename
from typing import Any

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import open_file
from mac_artifact_check._model import Repair
from mac_artifact_check._pipeline.fix import obstacles
from mac_artifact_check._pipeline.fix.checksums import named_after
from mac_artifact_check._pipeline.fix.libraries import Libraries
from mac_artifact_check._pipeline.fix.settings import FixSettings
from mac_artifact_check._pipeline.intake import Opened
from mac_artifact_check._remedy.apply import Applier, EditsRefusedError
from mac_artifact_check._remedy.describe import describe
from mac_artifact_check._remedy.edits import Container, Copy, Edit, Move, Retag, Sign
from mac_artifact_check._sources.local import sha256_of
from mac_artifact_check._text import sentence

Remedy = tuple[Edit, ...]  # one fault's edits, which are made together or not at all
_ABOUT_SIGNING = ("broken-seal", "hardened-runtime", "gatekeeper")
_IN_VAIN = "the file was changed, but that did not mend it"
_KEPT_CHECKSUMS = "Kept these checksums, which may now be out of date, in case code reads them."
_UNDONE = "the changes to this artifact led to an error, so they were undone"


@dataclass
class Mender:
    original: Opened
    file: Opened  # as it is now
    settings: FixSettings
    libraries: Libraries
    context: Context
    made: list[Edit] = field(default_factory=list)
    _remarks: list[tuple[Container, str]] = field(default_factory=list)
    _settled: dict[Remedy, str] = field(default_factory=dict)  # why not to try each one again

    def mend(self, remedies: Iterable[Remedy], names_taken: Collection[str]) -> bool:
        """Make those of the edits that can be made now. Returns whether the file changed."""
        remedies = self._allowed(map(self._resolved, remedies), names_taken)
        while chosen := _compatible([each for each in remedies if each not in self._settled]):
            try:
                self._apply([edit for remedy in chosen for edit in remedy])
            except EditsRefusedError as refused:
                for remedy in chosen:
                    self._settle(remedy, _reasons_against(remedy, refused.reasons))
            else:
                self._settled |= dict.fromkeys(chosen, _IN_VAIN)
                return True
        return False

    def undo(self) -> None:
        self.file, self.made, self._remarks = self.original, [], []
        self._settled |= {key: _UNDONE for key, why in self._settled.items() if why == _IN_VAIN}

    def why_not_mended(self, fault: Fault[Any]) -> str:
        if fault.edits:
            remedy = self._resolved(fault.edits)
            return sentence(
                self._settled.get(
                    remedy, "it showed only in the last round; run `fix` on the output"
                )
            )
        if fault.awaits is not None:
            return "It is left alone, since another package may supply what it needs."
        if fault.rule in _ABOUT_SIGNING:
            return "The app must be signed again, which `fix` does not do."
        if fault.chain or fault.rule == "missing-artifact":  # a chain leads to a binary
            return "It needs a new build."
        return "`fix` has no safe change for this."

    def repairs(self) -> Iterator[Repair]:
        """What was done, with one entry for all the files to which the same was done."""
        edits = (edit for edit in self.made if not isinstance(edit, Sign))
        done = [(() if isinstance(e, Retag | Move) else e.place, describe(e)) for e in edits]
        paths: dict[str, dict[str, None]] = {}
        for place, description in (*done, *self._remarks):
            paths.setdefault(description, {})["!/".join(place)] = None
        for description, files in paths.items():
            yield Repair(self.file.id, description, tuple(filter(None, files)))
        edited = (edit.member for edit in self.made if isinstance(edit, Sign))
        members = (file.member for file in self.file.package.files.values())
        if kept := named_after(edited, members):
            yield Repair(self.file.id, _KEPT_CHECKSUMS, tuple(kept))

    def _resolved(self, remedy: Remedy) -> Remedy:
        return tuple(map(self.libraries.resolve, remedy))

    def _allowed(self, remedies: Iterable[Remedy], names_taken: Collection[str]) -> list[Remedy]:
        flags = set(map(obstacles.library_flag, self.libraries.paths))
        flags |= {obstacles.RAISE_MIN_MACOS} if self.settings.raise_min_macos else set()
        flags |= {obstacles.DROP_SIGNATURE} if self.settings.drop_signature else set()
        ahead, distinct = obstacles.Obstacles(self.file), list(dict.fromkeys(remedies))
        for remedy in distinct:
            self._settle(remedy, (o.reason for o in ahead.to(remedy) if o.flag not in flags))
            name = self._name_after(remedy)
            if name != self.file.package.origin.name and name in names_taken:
                self._settle(remedy, [f"the release already has a wheel named {name}"])
        return distinct

    def _settle(self, remedy: Remedy, reasons: Iterable[str]) -> None:
        for reason in reasons:
            self._settled.setdefault(remedy, reason)

    def _apply(self, edits: list[Edit]) -> None:
        old, name = self.file.package.origin, self._name_after(edits)
        applier = Applier(self.context, self.libraries.paths, self.settings.drop_signature)
        is_bare = ecosystem_of(self.file.package).is_one_file
        path = (applier.to_binary if is_bare else applier.to_archive)(old.path, name, edits)
        self.file = self.file._replace(
            id=self.file.id.replace(old.name, name),
            sha256=sha256_of(path),
            package=open_file(old._replace(path=path, name=name), self.context),
        )
        self.made += edits
        self._remarks += applier.remarks

    def _name_after(self, edits: Iterable[Edit]) -> str:
        names = (edit.new_name for edit in edits if isinstance(edit, Retag))
        return next(names, self.file.package.origin.name)


def _compatible(remedies: list[Remedy]) -> list[Remedy]:
    """Those that can be made in one go. What is left over is found again in the next round.

    A wheel takes one tag, the highest. A library is added in one place, and other files are then
    linked to it there, because two copies of one library in a process can crash it.
    """
    tags = (edit for remedy in remedies for edit in remedy if isinstance(edit, Retag))
    tag = max(tags, key=lambda edit: edit.raises_to or (), default=None)
    homes: dict[tuple[Container, str], str] = {}

    def fits(edit: Edit) -> bool:
        if isinstance(edit, Copy) and edit.outside:
            library = edit.container, basename(edit.source)
            return homes.setdefault(library, edit.member) == edit.member
        return not isinstance(edit, Retag) or edit == tag

    return [remedy for remedy in remedies if all(map(fits, remedy))]


def _reasons_against(remedy: Remedy, refusals: Mapping[Container, str]) -> Iterator[str]:
    """Why a member that the remedy edits, or an archive around that, was refused."""
    for edit in remedy:
        for length in range(len(edit.place) + 1):
            if reason := refusals.get(edit.place[:length]):
                yield reason
