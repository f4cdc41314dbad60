"""Finds a class path's loaders, and the entries from which each is worth evaluating."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mac_artifact_check._classfile.reader import Access, ClassFile, MemberRef, Method
from mac_artifact_check._evaluators.jvm import bounds
from mac_artifact_check._evaluators.jvm.bounds import Budget, ExhaustedError
from mac_artifact_check._evaluators.jvm.callers import CallGraph, uses_jni
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.hosts import APPLE_SILICON, INTEL_MAC, LINUX
from mac_artifact_check._evaluators.jvm.library_names import library_key
from mac_artifact_check._evaluators.jvm.trace import Trace, trace_entry

_LEVELS_PAST_AN_ANSWER = 2  # a caller may add a fallback, or a guard


class Evaluation(NamedTuple):
    entry: Method
    here: Trace  # on Apple Silicon
    elsewhere: tuple[Trace, ...]  # none when nothing here calls for a comparison

    @property
    def traces(self) -> tuple[Trace, ...]:
        return self.here, *self.elsewhere

    @property
    def is_exact(self) -> bool:
        """It finds a native file on some platform, and every name that it asks for is known."""
        return any(t.found for t in self.traces) and not any(t.templates for t in self.traces)


@dataclass
class Loader:
    name: str  # of the class that makes the call to load
    uses_jni: bool  # JNA's users mostly call the system's own libraries
    evaluations: list[Evaluation] = field(default_factory=list)
    exhausted: bool = False

    def outermost(self) -> list[Evaluation]:
        """Leave out a method that another entry calls: alone, it lacks its caller's choices."""
        exact = [each for each in self.evaluations if each.is_exact]

        def calls(outer: Evaluation, inner: Evaluation) -> bool:
            return any(inner.entry.member in trace.entered for trace in outer.traces)

        return [
            inner
            for inner in self.evaluations
            if not any(calls(outer, inner) and not calls(inner, outer) for outer in exact)
        ]


class Survey:
    def __init__(self, class_path: ClassPath) -> None:
        self._class_path = class_path
        self._budget = Budget(bounds.TOTAL_STEPS)
        self._graph = CallGraph(class_path, self._budget)
        self._evaluations: dict[Method, Evaluation] = {}
        self._on_the_way: set[MemberRef] = set()
        self._keys = set(map(library_key, class_path.natives))
        self.loaders: list[Loader] = []
        self.exhausted = False
        try:
            # JNA's users come last: there may be hundreds, nearly all of system libraries.
            for owner in sorted(self._graph.loading_classes(), key=lambda c: not uses_jni(c)):
                self.loaders.append(Loader(owner.name, uses_jni(owner)))
                if class_path.natives:
                    self._explore(self.loaders[-1], owner)
        except ExhaustedError:
            self.exhausted = True

    def _explore(self, loader: Loader, owner: ClassFile) -> None:
        allowance = Budget(steps := min(bounds.LOADER_STEPS, self._budget.left))
        try:
            for evaluation in self._climb(owner, allowance):
                loader.evaluations.append(evaluation)
                if len(loader.evaluations) >= bounds.ENTRIES:
                    break
        except ExhaustedError:
            loader.exhausted = True
        self._budget.spend(steps - allowance.left)

    def _climb(self, owner: ClassFile, allowance: Budget) -> Iterator[Evaluation]:
        """Walk from the calls that load to their callers, until an entry settles the matter."""
        seen = dict.fromkeys(self._graph.loading_methods(owner))
        pending = deque((method, bounds.CALLER_LEVELS) for method in seen)
        self._on_the_way.update(method.member for method in seen)
        while pending:
            method, levels = pending.popleft()
            if method.access & Access.PUBLIC or not self._graph.callers(method):
                yield (evaluation := self._evaluate(method, allowance))
                if _settles(evaluation.here) and takes_nothing(method):
                    continue
                if evaluation.is_exact:
                    levels = min(levels, _LEVELS_PAST_AN_ANSWER)
            callers = self._graph.callers(method) if levels else []
            self._on_the_way.update(caller.member for caller in callers)
            for caller in sorted(callers, key=lambda caller: not takes_nothing(caller)):
                if caller not in seen:
                    seen[caller] = None
                    pending.append((caller, levels - 1))

    def _evaluate(self, entry: Method, budget: Budget) -> Evaluation:
        budget.spend(len(self._class_path.natives))  # its requests are compared with each
        if entry not in self._evaluations:
            here = trace_entry(self._class_path, entry, APPLE_SILICON, budget, self._on_the_way)
            is_settled = self._is_for_the_system(here) if here.misses else _settles(here)
            hosts = () if is_settled else (INTEL_MAC, LINUX)
            others = (
                trace_entry(self._class_path, entry, h, budget, self._on_the_way) for h in hosts
            )
            self._evaluations[entry] = Evaluation(entry, here, tuple(others))
        return self._evaluations[entry]

    def _is_for_the_system(self, trace: Trace) -> bool:
        """Whether all that it misses is what JNA goes on to find among the system's libraries."""
        return not (trace.failure or trace.templates) and all(
            name in trace.asked_by_jna and library_key(name) not in self._keys
            for name in trace.misses
        )


def takes_nothing(method: Method) -> bool:
    """Whether it can be called with no arguments and no instance."""
    member = method.member
    is_static = method.access & Access.STATIC or member.name.startswith("<")
    return bool(is_static) and member.descriptor.startswith("()")


def _settles(trace: Trace) -> bool:
    return bool(trace.loaded) and "os.arch" in trace.properties_read and not trace.templates
