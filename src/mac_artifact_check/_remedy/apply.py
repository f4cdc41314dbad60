"""Makes typed edits to an artifact, and writes the result as a new file."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from posixpath import basename

from mac_artifact_check._codesign.bundles import sealed_bundle_of
from mac_artifact_check._formats.context import Context
from mac_artifact_check._remedy import edits as kinds
from mac_artifact_check._remedy.archives import wheel
from mac_artifact_check._remedy.archives.draft import ArchiveDraft
from mac_artifact_check._remedy.archives.rewrite import recompressing, rewriting
from mac_artifact_check._remedy.edits import Container, Edit
from mac_artifact_check._remedy.jar_signature import signature_files
from mac_artifact_check._remedy.macho import layout, links
from mac_artifact_check._remedy.macho.draft import SliceDraft
from mac_artifact_check._remedy.macho.editor import edit_binary
from mac_artifact_check._remedy.refusal import SIGNED_JAR, RefusedError, sealed


class EditsRefusedError(Exception):
    """Nothing was written. `reasons` says why, for each archive or member that stood in the way."""

    def __init__(self, reasons: Mapping[Container, str]) -> None:
        self.reasons = reasons


@dataclass
class Applier:
    """Applies one set of edits. Afterwards `remarks` holds what else the user should know."""

    context: Context
    libraries: Mapping[str, Path]  # what the user supplied, by the name that links give it
    drop_signature: bool
    remarks: list[tuple[Container, str]] = field(default_factory=list)
    _refusals: dict[Container, str] = field(default_factory=dict)

    def to_archive(self, source: Path, name: str, edits: Sequence[Edit]) -> Path:
        """The edited copy of a zip or tar archive. Raises EditsRefusedError."""
        with self._noting_refusal(()):
            return self._rewrite(source, name, (), edits)
        raise EditsRefusedError(self._refusals)

    def to_binary(self, source: Path, name: str, edits: Sequence[Edit]) -> Path:
        """The edited copy of a Mach-O file, compressed or not. Raises EditsRefusedError."""
        target = self._new_file()
        with self._noting_refusal(()), recompressing(source, target, self.context) as (old, new):
            self._edit_binary(old, new, edits[0].place, edits)
        if self._refusals:
            raise EditsRefusedError(self._refusals)
        return target

    def _rewrite(self, source: Path, name: str, here: Container, edits: Sequence[Edit]) -> Path:
        own = [edit for edit in dict.fromkeys(edits) if edit.container == here]
        by_member: dict[str, list[Edit]] = defaultdict(list)
        for edit in edits:
            if edit.container != here or isinstance(edit, kinds.BinaryEdit):
                by_member[edit.place[len(here)]].append(edit)
        target = self._new_file()
        with rewriting(source, name, target, self.context) as archive:
            self._remove_jar_signature(archive, here)
            self._refuse_sealed(own, set(archive.names()))
            # Copies come first and moves last, so that the edits between find their members.
            self._change_members(archive, own, kinds.Copy)
            for member, group in by_member.items():
                with self._noting_refusal((*here, member)):
                    archive.replace(member, self._edit_member(archive, (*here, member), group))
            for kind in (kinds.Chmod, kinds.Move, kinds.Retag):
                self._change_members(archive, own, kind)
            if self._refusals:
                raise EditsRefusedError(self._refusals)
            if name.lower().endswith(".whl"):
                for signature in wheel.rewrite_record(archive):
                    self.remarks.append(((*here, signature), "Removed the old RECORD's signature."))
        return target

    def _edit_member(self, archive: ArchiveDraft, place: Container, edits: list[Edit]) -> Path:
        source = archive.extract(place[-1])
        if edits[0].place != place:
            return self._rewrite(source, place[-1], place, edits)
        self._edit_binary(source, target := self._new_file(), place, edits)
        return target

    def _edit_binary(self, old: Path, new: Path, place: Container, edits: Sequence[Edit]) -> None:
        steps = [partial(_edit_slice, edit) for edit in edits]
        name = basename(place[-1])
        remarks = edit_binary(old, new, name, steps, drop_signature=self.drop_signature)
        self.remarks += [(place, remark) for remark in remarks]

    def _change_members(
        self, archive: ArchiveDraft, edits: Sequence[Edit], kind: type[Edit]
    ) -> None:
        """Make the edits of one kind, among those that change which members there are."""
        for edit in (edit for edit in edits if isinstance(edit, kind)):
            with self._noting_refusal(edit.place):
                match edit:
                    case kinds.Copy(_, member, source, outside=False):
                        archive.copy(source, member)
                    case kinds.Copy(_, member, source):
                        library = self.libraries[basename(source)]
                        archive.add(member, library, like=edit.needed_by or member)
                    case kinds.Move(_, member, target):
                        archive.move(member, target)
                    case kinds.Chmod(_, member):
                        archive.make_executable(member)
                    case kinds.Retag():
                        wheel.retag(archive, edit.tag)

    def _remove_jar_signature(self, archive: ArchiveDraft, here: Container) -> None:
        for name in signature_files(archive.names()):
            if not self.drop_signature:
                raise RefusedError(SIGNED_JAR)
            archive.delete(name)
            self.remarks.append(((*here, name), "Removed the jar's signature; sign it again."))

    def _refuse_sealed(self, edits: Sequence[Edit], names: set[str]) -> None:
        for edit in edits:
            if bundle := sealed_bundle_of(edit.member, names):
                self._refusals[edit.place] = sealed(bundle)

    def _new_file(self) -> Path:
        return self.context.spool(io.BytesIO())

    @contextmanager
    def _noting_refusal(self, place: Container) -> Iterator[None]:
        """Go on after a refusal, so that one pass finds all of them."""
        try:
            yield
        except RefusedError as refusal:
            self._refusals[place] = str(refusal)


def _edit_slice(edit: Edit, draft: SliceDraft) -> None:
    match edit:
        case kinds.Relink(_, _, old, new, arm64_only) if draft.is_arm64 or not arm64_only:
            links.relink(draft, old, new)
        case kinds.AddLink(_, _, link) if draft.is_arm64:
            links.add_link(draft, link)
        case kinds.Unlink(_, _, link):
            links.unlink(draft, link)
        case kinds.MergeLinks():
            links.merge_repeated_links(draft)
        case kinds.MergeRpaths():
            links.drop_repeated_rpaths(draft)
        case kinds.ClearZeroFillOffsets():
            layout.clear_zero_fill_offsets(draft)
        case kinds.AlignStringPool():
            layout.align_string_pool(draft)
