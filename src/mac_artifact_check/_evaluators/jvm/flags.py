"""Whether a loader records its outcome in a flag, by which other code can do without the library.

A loader that merely swallows its failure leaves the first native call to throw.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from posixpath import dirname

from mac_artifact_check._classfile.bytecode import Instruction
from mac_artifact_check._classfile.reader import Access, MemberRef, Method
from mac_artifact_check._evaluators.jvm.bounds import LOADER_STEPS, ExhaustedError
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.handlers import insists
from mac_artifact_check._evaluators.jvm.trace import Trace

_MOST_GETTERS = 3  # in a row, each handing on what the last returned


def records_outcome(graph: CallGraph, here: Trace, working: Trace) -> bool:
    """Whether a flag tells this run from one that loads the library, and nothing throws on it."""
    loading = here.entered | working.entered
    with suppress(ExhaustedError), graph.budget.at_most(LOADER_STEPS):
        flags = sorted(here.raised_flags ^ working.raised_flags)
        return any(_offers_a_choice(graph, flag, loading) for flag in flags)
    return False


def _offers_a_choice(graph: CallGraph, flag: MemberRef, loading: set[MemberRef]) -> bool:
    tests = dict(_tests(graph, flag, _MOST_GETTERS))
    if not tests:
        return not _has_native_methods(graph, dirname(flag.owner))
    # A flag that the loader tests itself names the processor, or keeps it from running twice.
    return not any(
        method.member in loading or insists(graph.class_path.code(method), branches)
        for method, branches in tests.items()
    )


def _tests(
    graph: CallGraph, value: MemberRef, getters: int
) -> Iterator[tuple[Method, list[Instruction]]]:
    """Yield each method's branches on a field or a call's result, also by way of getters."""
    for name in graph.mentioning(value.owner):
        for method in graph.methods_using(name, lambda used: used == value):
            following = [
                after
                for each, after in pairwise(graph.class_path.code(method).values())
                if each.operation in ("get_static", "invoke") and each.operands[0] == value
            ]
            if branches := [each for each in following if each.operation == "branch"]:
                yield method, branches
            elif getters and any(each.operation == "return" for each in following):
                yield from _tests(graph, method.member, getters - 1)


def _has_native_methods(graph: CallGraph, package: str) -> bool:
    classes = filter(None, map(graph.parse, graph.class_path.class_bytes.starting_with(package)))
    return any(m.access & Access.NATIVE for each in classes for m in each.methods.values())
