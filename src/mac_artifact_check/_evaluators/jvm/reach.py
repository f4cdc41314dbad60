"""Whether a fat jar's own code can reach a loader on a Mac.

The search goes backwards from the loader, along calls that the bytecode names. Reflection and
service files are not followed, so "no" means that no way was found.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise

from mac_artifact_check._classfile.reader import Access, MemberRef, Method
from mac_artifact_check._evaluators.jvm.bounds import REACH_STEPS, ExhaustedError
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.handlers import ANY_ERROR, LINK_ERRORS, is_use_of, survives
from mac_artifact_check._evaluators.jvm.hosts import APPLE_SILICON, LINUX, WINDOWS, JvmHost
from mac_artifact_check._evaluators.jvm.trace import Trace, trace_entry
from mac_artifact_check._evaluators.jvm.values import NULL_POINTER
from mac_artifact_check._platforms import System, platform_in

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_UNSET_FIELD = NULL_POINTER.replace("/", ".")  # a method is run without those that prepare for it


def is_reached(
    graph: CallGraph, entries: Sequence[Method], is_own: Callable[[Method], bool]
) -> bool | None:
    """Whether a method that `is_own` accepts leads to one of a loader's entries, and needs it.

    None means that the search ran out of steps.
    """
    if any(map(is_own, entries)):
        return True
    barred: set[tuple[Method, Method]] = set()
    is_skipped = cache(partial(_is_skipped, graph, {entry.member for entry in entries}))
    with suppress(ExhaustedError), graph.budget.at_most(REACH_STEPS):
        while way := _shortest_way(graph, entries, is_own, barred):
            # Nearer the loader, a step is quicker to run, and more ways share it.
            step = next((each for each in reversed(way) if is_skipped(*each)), None)
            if step is None:
                return True
            barred.add(step)
        return False
    return None


def _shortest_way(
    graph: CallGraph,
    entries: Sequence[Method],
    is_own: Callable[[Method], bool],
    barred: set[tuple[Method, Method]],
) -> list[tuple[Method, Method]]:
    """Return the steps from own code to an entry, each as a method and the one that it uses."""
    leads_to: dict[Method, Method | None] = dict.fromkeys(entries)
    pending = deque(entries)
    while pending:
        used = pending.popleft()
        for user in _users(graph, used):
            graph.budget.spend(1)
            if user in leads_to or (user, used) in barred:
                continue
            # An application's own `catch (Throwable)` mostly reports a failure, and mends none.
            caught = LINK_ERRORS if is_own(user) else ANY_ERROR
            if _is_named_for_another_system(user) or _survives(graph, user, used, caught):
                continue
            leads_to[user] = used
            if not is_own(user):
                pending.append(user)
            elif _is_helper(graph, user):
                pending.appendleft(user)  # its callers are likely to end the search
            else:
                way = [user]
                while following := leads_to[way[-1]]:
                    way.append(following)
                return list(pairwise(way))
    return []


def _is_helper(graph: CallGraph, method: Method) -> bool:
    """Whether only its own package calls it, so that those callers decide when it runs."""
    is_open = method.access & (Access.PUBLIC | Access.PROTECTED)
    return not is_open and any(each is not method for each in graph.direct_callers(method.member))


def _users(graph: CallGraph, method: Method) -> Iterator[Method]:
    owner, name, _ = method.member
    if name == "<clinit>":
        yield from graph.initialisers_of(owner)
        return
    yield from graph.direct_callers(method.member)
    # Whoever makes an object is taken to call what it inherits a declaration of.
    is_virtual = not method.access & (Access.STATIC | Access.PRIVATE) and name != "<init>"
    if is_virtual and _may_override(graph, method):
        yield from graph.constructors(owner)


def _may_override(graph: CallGraph, method: Method) -> bool:
    owner, name, descriptor = method.member
    return any(
        (name, descriptor) in found.methods
        if (found := graph.parse(ancestor))
        else ancestor != "java/lang/Object"
        for ancestor in graph.class_path.lineage(owner)[1:]
    )


def _survives(graph: CallGraph, user: Method, used: Method, caught: tuple[str, ...]) -> bool:
    if not user.handlers:
        return False
    graph.budget.spend(len(user.code) * len(user.handlers) // 16)
    return survives(user, graph.class_path.code(user), used.member, caught)


def _is_named_for_another_system(method: Method) -> bool:
    """Such a class as `WindowsTerminal` is mostly picked by reflection, which is not followed."""
    named = platform_in(_WORD_START.sub(" ", method.member.owner.rpartition("/")[2]))
    return bool(named.systems & {System.WINDOWS, System.LINUX}) and not named.mac


def _is_skipped(graph: CallGraph, entries: set[MemberRef], user: Method, used: Method) -> bool:
    """Whether the use is seen not to happen on a Mac where the library does not load.

    Either the method finds that out first and carries on, or the use is for Linux or Windows.
    """

    def traced(host: JvmHost, *, loads: bool) -> Trace:
        on_the_way, assumed = {user.member, *entries}, dict.fromkeys(entries, loads)
        return trace_entry(graph.class_path, user, host, graph.budget, on_the_way, assumed)

    def happens(trace: Trace) -> bool:
        return any(is_use_of(used.member, each) for each in trace.called | trace.entered)

    if used.member.name != "<clinit>" and user not in graph.direct_callers(used.member):
        return False  # it only makes the object, whose method others call
    here = traced(APPLE_SILICON, loads=False)
    if happens(here) or here.doubtful:
        return False
    if here.entered & entries:  # it tries the library, so the use probably hangs on the outcome
        if not all(here.bad_ends):
            return True
        # A failure that comes with the library too is not for want of it.
        anyway = {end for ends in traced(APPLE_SILICON, loads=True).bad_ends for end in ends}
        anyway.add(_UNSET_FIELD)
        return any(map(anyway.issuperset, here.bad_ends))
    elsewhere = (traced(host, loads=True) for host in (WINDOWS, LINUX))
    return "os.name" in here.properties_read and any(map(happens, elsewhere))
