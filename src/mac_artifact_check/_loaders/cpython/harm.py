"""Reads from one run what a file's failure to load does to it."""

from collections.abc import Callable, Iterator

from mac_artifact_check._evaluators.python.record import Act, Event, RunRecord
from mac_artifact_check._evaluators.python.runs import RunStart
from mac_artifact_check._loaders.cpython.environment import shown
from mac_artifact_check._loaders.cpython.results import Reach
from mac_artifact_check._loaders.cpython.sources import is_public

Records = dict[RunStart, RunRecord]
_OPENING_ACTS = (Act.IMPORTS, Act.LOADS, Act.STARTS)


def events_on(target: str, record: RunRecord) -> Iterator[Event]:
    return (event for event in record.of(*_OPENING_ACTS) if event.subject == target)


def handing(places: tuple[str, ...], start: RunStart, record: RunRecord) -> Reach:
    """Returns how far this run gives away the file or its folder, which `places` lists in order."""
    file = places[0]
    handed = [each for each in record.of(Act.HANDS_OVER) if shown(each.subject) in places]
    # A public variable of the package itself offers the path to whoever imports it.
    offered = (path for (_, name), path in record.paths.items() if is_public(name))
    if "." not in start.module and any(shown(path) == file for path in offered):
        return Reach.HANDED
    if any(not event.guarded for event in handed):
        return Reach.HANDED if is_public(start.function) else Reach.POSSIBLE
    return Reach.CAUGHT if handed else Reach.UNSEEN


def harm(target: str, start: RunStart, record: RunRecord, control: Callable[[], Records]) -> Reach:
    """Returns what the target's failure does to this run."""
    public = is_public(start.function)
    if not (opened := list(events_on(target, record))):
        return Reach.UNSEEN
    if record.crash:
        direct = any(event.chain == record.crash.chain for event in opened)
        if direct or (
            (other := control().get(start)) and other.complete and other.crash != record.crash
        ):
            return (Reach.CALL if public else Reach.POSSIBLE) if start.function else Reach.MODULE
    if record.risks and (not (other := control().get(start)) or record.risks - other.risks):
        return Reach.POSSIBLE
    return Reach.CAUGHT if record.complete else Reach.POSSIBLE
