"""Whether a loader records its outcome in a flag, by which other code can do without the library.

A loader that merely swallows its failure leaves the first native call to throw.
"""

from contextlib import suppress
from posixpath import dirname

from mac_artifact_check._classfile.reader import Access, MemberRef, Method
from mac_artifact_check._evaluators.jvm.bounds import LOADER_STEPS, Budget, ExhaustedError
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.trace import Trace

_MOST_GETTERS = 3  # in a row, each handing on what the last returned


def records_outcome(graph: CallGraph, here: Trace, working: Trace) -> bool:
    """Whether a flag tells this run from one that loads the library, and nothing throws on it."""
    graph.budget = Budget(LOADER_STEPS)
    loading = here.entered | working.entered
    with suppress(ExhaustedError):
        flags = sorted(here.raised_flags ^ working.raised_flags)
        return any(_offers_a_choice(graph, flag, loading) for flag in flags)
    return False


def _offers_a_choice(graph: CallGraph, flag: MemberRef, loading: set[MemberRef]) -> bool:
    readers = [
        method
        for name in graph.mentioning(flag.owner)
        for method in graph.methods_using(name, lambda used: used == flag)
        if any(each[:2] == ("get_static", (flag,)) for each in graph.class_path.code(method).values())
    ]
    if any(each.member in loading for each in readers):
        return False  # it names the processor, or keeps the loader from running twice
    testers = _testers(graph, readers)
    if not testers:
        return not _has_native_methods(graph, dirname(flag.owner))
    return not any(_does(graph, each, "throw") for each in testers)


def _testers(graph: CallGraph, readers: list[Method]) -> list[Method]:
    """Return the methods that branch on a value which they read, or get through getters."""
    testers = []
    for _ in range(_MOST_GETTERS + 1):
        getters = [each for each in readers if not _does(graph, each, "branch")]
        testers += [each for each in readers if each not in getters]
        readers = [caller for each in getters for caller in graph.direct_callers(each.member)]
    return testers


def _does(graph: CallGraph, method: Method, operation: str) -> bool:
    return any(each.operation == operation for each in graph.class_path.code(method).values())


def _has_native_methods(graph: CallGraph, package: str) -> bool:
    classes = filter(None, map(graph.parse, graph.class_path.class_bytes.starting_with(package)))
    return any(m.access & Access.NATIVE for each in classes for m in each.methods.values())
