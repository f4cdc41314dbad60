"""Where a run looked for a file in vain, and which of the wheel's files may belong there."""

from collections.abc import Sequence
from itertools import islice, product
from posixpath import basename

from mac_artifact_check._evaluators.python.computer import PREFIX
from mac_artifact_check._evaluators.python.record import Act, Event, RunRecord
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.cpython.environment import shown
from mac_artifact_check._loaders.cpython.suspects import name_words

_PAIRS = 4096  # of a spare file and a place, that are looked at for one failure


def places_tried(record: RunRecord) -> list[Event]:
    """Returns the places in the environment where the code looked in vain."""
    events = record.of(Act.LOADS, Act.STARTS, Act.PROBES, Act.LISTS)
    vain = (e for e in events if e.act in (Act.LISTS, Act.PROBES) or (e.failed and not e.found))
    return list({e.subject: e for e in vain if e.subject.startswith(PREFIX)}.values())


def possible_moves(files: Sequence[File], tried: Sequence[Event]) -> list[tuple[File, Event]]:
    """Returns each spare file with each path that it might belong at, the likeliest first."""
    same, alike, inside = [], [], []
    for file, event in islice(product(files, tried), _PAIRS):
        leaf = basename(file.path)
        if event.act is not Act.LISTS and basename(event.subject).lower() == leaf.lower():
            same.append((file, event))
            continue
        # A name with no dot that is only tested for may be a folder's or a program's.
        if event.act is Act.LISTS or (
            event.act is Act.PROBES and "." not in basename(event.subject)
        ):
            inside.append((file, event._replace(subject=f"{event.subject}/{leaf}")))
        asked = file._replace(path=event.subject)
        if event.act is not Act.LISTS and set(name_words(file)) & set(name_words(asked)):
            alike.append((file, event))
    # A place in the file's own package is likelier than one that the code tries outside it.
    same.sort(key=lambda pair: not shown(pair[1].subject).startswith(pair[0].name.split("/")[0]))
    return [*same, *inside, *alike]
