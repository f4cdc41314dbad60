"""Tells a registry that serves nothing, as a mistyped one does, from a few private packages."""

from collections.abc import Collection, Iterator, Sequence

from mac_artifact_check._locks.selection import Choice, Selection
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.project.shelf import Shelf, is_absent
from mac_artifact_check._text import count

_FEW = 3


def unserved_registries(
    selection: Selection, chosen: Sequence[Choice], skip: Collection[str], shelf: Shelf
) -> Iterator[NotChecked]:
    """A fatal gap for each registry that had none of the packages that it was asked for.

    A few are let off if anything else was checked, since they may all be private.
    """
    absent = [c for c in selection.every() if is_absent(c.failure) or c.id in shelf.absent]
    present = [each for each in chosen if each.id not in shelf.absent]
    # A Python package whose files the lock does not name was found on the index's own page.
    answered = {c.pin.registry for c in selection.every() if c.supply and c.pin.files is None}
    for registry in sorted({each.pin.registry for each in absent} - answered):
        names = {each.pin.name for each in absent if each.pin.registry == registry}
        own = [each for each in present if each.pin.registry == registry]
        served = [each for each in own if each.pin not in selection.project.installed]
        if any(each.id not in skip for each in served):
            continue
        # Every changed package may be private, so an unchanged one has to settle it.
        if any(shelf.take([each]) for each in served[:_FEW]):
            continue
        if len(names) > _FEW or len(present) == len(served):
            yield NotChecked(
                selection.project.path.as_posix(),
                "the configured registry served nothing when asked for "
                f"{count(len(names), 'package')}; check its address "
                f"(--{registry}-url) and credentials",
                fatal=True,
            )
