"""Finds a class path's loaders, and evaluates each from the entries that lead to it."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product
from posixpath import dirname
from typing import NamedTuple

from mac_artifact_check._classfile.reader import Access, MemberRef, Method, signature
from mac_artifact_check._evaluators.jvm import bounds, starts
from mac_artifact_check._evaluators.jvm.bounds import Budget, ExhaustedError
from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.hosts import APPLE_SILICON, INTEL_MAC, LINUX
from mac_artifact_check._evaluators.jvm.library_names import (
    is_for_macos,
    is_left_behind,
    library_key,
)
from mac_artifact_check._evaluators.jvm.trace import Trace, trace_entry
from mac_artifact_check._evaluators.jvm.values import HOLE, fits
from mac_artifact_check._formats.package import Content
from mac_artifact_check._platforms import platform_in

_LEVELS_PAST_AN_ANSWER = 2  # a caller may add a fallback, or a guard
_PATIENCE = 4  # entries in a row that may ask for no native file that others have not
_MOST_SOUGHT = 12  # files that no loading call explains, and whose loader is sought otherwise


class Evaluation(NamedTuple):
    entry: Method
    here: Trace  # on Apple Silicon
    elsewhere: tuple[Trace, ...]  # none when nothing here calls for a comparison

    @property
    def traces(self) -> tuple[Trace, ...]:
        return self.here, *self.elsewhere

    @property
    def is_exact(self) -> bool:
        """It asks for a native file on some platform, and every name that it asks for is known."""
        asks = any(trace.names_libraries for trace in self.traces)
        return asks and not any(trace.templates for trace in self.traces)


@dataclass(eq=False)
class Loader:
    name: str  # of the class that loads or unpacks
    starts: list[Method]  # where it does so
    uses_jni: bool
    evaluations: list[Evaluation] = field(default_factory=list)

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


class Survey(NamedTuple):
    loaders: list[Loader]
    exhausted: bool  # the steps ran out, so there may be more loaders


def survey(graph: CallGraph) -> Survey:
    explorer = _Explorer(graph)
    try:
        # JNA's users come last: there may be hundreds, nearly all of system libraries.
        for start in sorted(starts.loading_calls(graph), key=lambda each: not each.uses_jni):
            if not (start.uses_jni and explorer.has_found_all()):
                explorer.explore(start)
        graph.budget.left = min(graph.budget.left, bounds.SOUGHT_STEPS)
        for resource in explorer.unexplained()[:_MOST_SOUGHT]:
            explorer.seek(resource, starts.spelling(graph, resource))
        for resource in explorer.unexplained()[:_MOST_SOUGHT]:
            if not explorer.may_be_asked_for(resource):
                explorer.seek(resource, starts.unpacking(graph, resource))
    except ExhaustedError:
        return Survey(explorer.loaders, exhausted=True)
    return Survey(explorer.loaders, exhausted=False)


class _Explorer:
    def __init__(self, graph: CallGraph) -> None:
        self._graph, self._natives = graph, graph.class_path.natives
        self._evaluations: dict[Method, Evaluation] = {}
        self._on_the_way: set[MemberRef] = set()
        self._keys = set(map(library_key, self._natives))
        self._mac_builds = [name for name, file in self._natives.items() if is_for_macos(file)]
        self._native_folders = set(map(dirname, self._natives))
        self._asked_keys: set[str] = set()  # of the libraries that some entry asks for by name
        self._is_dead = cache(partial(starts.is_dead, graph))
        self._tried: set[Method] = set()
        self.loaders: list[Loader] = []

    def unexplained(self) -> list[str]:
        """Return one Mac build of each library or program that no entry has asked for."""
        builds = {library_key(name): name for name in self._mac_builds}
        return [name for key, name in builds.items() if key not in self._asked_keys]

    def may_be_asked_for(self, resource: str) -> bool:
        """Whether a loader looks in its folder, for a name that is not known."""
        templates = (name for each in self._evaluations.values() for name in each.here.templates)
        return any(dirname(name) == dirname(resource) for name in templates)

    def has_found_all(self) -> bool:
        """Whether each library is found on Apple Silicon, so that no other loader is needed."""
        found = {_family(name) for each in self._evaluations.values() for name in each.here.found}
        wanted = (name for name, file in self._natives.items() if file.content is not Content.PE)
        return bool(found) and found.issuperset(map(_family, wanted))

    def seek(self, resource: str, candidates: Iterable[starts.Start]) -> None:
        """Explore from each candidate until one asks for this file. The others are no loaders."""
        for start in candidates if resource in self.unexplained() else ():
            if not self._tried.issuperset(start.methods):
                known = set(self._evaluations)
                loader = self.explore(start, is_a_guess=True)
                fresh = (e for e in loader.evaluations if e.entry not in known) if loader else ()
                if loader and not any(map(self._natives_asked_for, fresh)):
                    self.loaders.remove(loader)
            if resource not in self.unexplained():
                return

    def explore(self, start: starts.Start, *, is_a_guess: bool = False) -> Loader | None:
        self._tried.update(start.methods)
        if self._natives and self._is_dead(start.owner):
            return None
        self.loaders.append(loader := Loader(*start))
        steps = min(bounds.LOADER_STEPS, self._graph.budget.left)
        allowance, asked, repeats = Budget(steps), set[str](), 0
        levels = bounds.SOUGHT_LEVELS if is_a_guess else bounds.CALLER_LEVELS
        with suppress(ExhaustedError):
            for evaluation in (
                self._climb(start.methods, levels, allowance) if self._natives else ()
            ):
                loader.evaluations.append(evaluation)
                requests = self._natives_asked_for(evaluation)
                repeats = repeats + 1 if (asked or is_a_guess) and asked >= requests else 0
                asked |= requests
                if len(loader.evaluations) >= bounds.ENTRIES or repeats >= _PATIENCE:
                    break
        self._graph.budget.spend(steps - allowance.left)
        return loader

    def _climb(self, first: list[Method], levels: int, allowance: Budget) -> Iterator[Evaluation]:
        """Walk from these methods to their callers, until an entry settles the matter."""
        seen, put_off = set(first), []
        pending = deque((method, levels) for method in first)
        self._on_the_way.update(method.member for method in first)
        while pending:
            method, levels = pending.popleft()
            if self._is_dead(method.member.owner):
                continue
            is_public = method.access & Access.PUBLIC
            if _takes_a_name(method) and levels and self._graph.callers(method):
                put_off += [method] if is_public else []
            elif is_public or not (levels and self._graph.callers(method)):
                yield (evaluation := self._evaluate(method, allowance))
                if _settles(evaluation.here) and takes_nothing(method):
                    continue
                if evaluation.is_exact:
                    levels = min(levels, _LEVELS_PAST_AN_ANSWER)
            callers = self._graph.callers(method) if levels else []
            self._on_the_way.update(caller.member for caller in callers)
            for caller in sorted(callers, key=lambda caller: not takes_nothing(caller)):
                if caller not in seen:
                    seen.add(caller)
                    pending.append((caller, levels - 1))
        # Without its caller, such a method asks for a name that is unknown, so it adds nothing
        # to a caller that was followed through it to a request.
        for method in reversed(put_off):
            asking = (e for e in self._evaluations.values() if e.is_exact or e.here.requests)
            if not any(method.member in each.here.entered for each in asking):
                yield self._evaluate(method, allowance)

    def _evaluate(self, entry: Method, budget: Budget) -> Evaluation:
        budget.spend(len(self._natives))  # its requests are compared with each
        if entry not in self._evaluations:
            class_path = self._graph.class_path
            traces = [trace_entry(class_path, entry, APPLE_SILICON, budget, self._on_the_way)]
            for host in (INTEL_MAC, LINUX):
                if self._needs_comparison(traces[-1]) and any(
                    map(host.can_load, self._natives.values())
                ):
                    traces.append(trace_entry(class_path, entry, host, budget, self._on_the_way))
            self._evaluations[entry] = Evaluation(entry, traces[0], tuple(traces[1:]))
            names = (name for trace in traces for name in trace.requests if HOLE not in name)
            self._asked_keys.update(map(library_key, names))
            self._asked_keys.update(map(library_key, self._left_behind(traces[0], entry, budget)))
        return self._evaluations[entry]

    def _left_behind(self, trace: Trace, entry: Method, budget: Budget) -> set[str]:
        """Return the files that it asks for under the names that shading should have given them."""
        budget.spend(len(trace.misses) * len(self._mac_builds))
        pairs = product(self._mac_builds, trace.misses)
        return {name for name, asked in pairs if is_left_behind(name, asked, entry.member.owner)}

    def _needs_comparison(self, trace: Trace) -> bool:
        """Whether another platform might get a library that this one does not."""
        if (
            not trace.failure
            and trace.requests
            and all(map(self._lacks_only_a_name, trace.requests))
        ):
            return False
        if trace.failure or trace.templates:
            return True
        lacking = set(map(library_key, trace.misses)) - set(map(library_key, trace.found))
        if lacking & self._keys:
            return True
        if trace.misses and trace.asked_by_jna.issuperset(trace.misses):
            return False  # JNA goes on to find these among the system's libraries
        # What never asks which platform it is on does the same on all of them.
        asks_platform = trace.properties_read & {"os.name", "os.arch"}
        return not _settles(trace) and bool(trace.requests or asks_platform)

    def _lacks_only_a_name(self, request: str) -> bool:
        """Whether it is for an unknown file in a folder of the jar that all platforms share."""
        is_shared = dirname(request) in self._native_folders and not platform_in(request).label
        return HOLE in request and is_shared

    def _natives_asked_for(self, evaluation: Evaluation) -> set[str]:
        return {
            name
            for trace in evaluation.traces
            for name in trace.requests
            if library_key(name) in self._keys
            or (name.strip(HOLE + "/") and any(fits(name, each) for each in self._natives))
        }


def takes_nothing(method: Method) -> bool:
    """Whether it can be called with no arguments and no instance."""
    member = method.member
    is_static = method.access & Access.STATIC or member.name.startswith("<")
    return bool(is_static) and member.descriptor.startswith("()")


def _family(resource: str) -> tuple[str, str]:
    """Return what the builds of one library share, and another project's copy of it does not."""
    return library_key(resource), "/".join(resource.split("/")[:-2][:2])


def _takes_a_name(method: Method) -> bool:
    return any(kind.endswith("/String;") for kind in signature(method.member.descriptor)[0])


def _settles(trace: Trace) -> bool:
    return bool(trace.loaded) and "os.arch" in trace.properties_read and not trace.templates
