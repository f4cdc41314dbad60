"""Compares a loader's evaluations: what it picks on Apple Silicon, and what it misses."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from mac_artifact_check._evaluators.jvm.callers import CallGraph
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.flags import records_outcome
from mac_artifact_check._evaluators.jvm.hosts import APPLE_SILICON, INTEL_MAC, LINUX, JvmHost
from mac_artifact_check._evaluators.jvm.library_names import (
    compressed_key,
    has_arm64,
    is_for_macos,
    is_left_behind,
    library_key,
)
from mac_artifact_check._evaluators.jvm.survey import Evaluation, Loader
from mac_artifact_check._evaluators.jvm.trace import Trace
from mac_artifact_check._evaluators.jvm.values import HOLE, fits
from mac_artifact_check._formats.package import Content
from mac_artifact_check._platforms import names_intel, platform_in, without_platform

_MOST_COMPARED = 64


class MissedLibrary(NamedTuple):
    """A library that a loader does not get on Apple Silicon. All its paths are resource names."""

    loader: str
    asked: tuple[str, ...]  # in vain and in order; none if the loader gives up before it asks
    present: str = ""  # the arm64 build that it passes over
    picked: str = ""  # another platform's build that it takes instead
    witness: str = ""  # the build that the same evaluation finds on `host`
    host: JvmHost | None = None
    failure: str = ""  # the exception that users see; none if the loader carries on
    loads_others: bool = False  # the same entry does load some library
    others_load_alone: bool = False  # another entry loads those, and does not fail
    is_recorded: bool = False  # in a flag, by which other code may do without it

    @property
    def partly_loads(self) -> bool:
        return self.loads_others and not self.failure

    @property
    def is_confirmed(self) -> bool:
        """Whether something shows that the loader was read right.

        Another platform's build that it finds does. So does an arm64 build whose path is the one
        asked for, but for punctuation and letter case.
        """
        return self.host is not None or _letters(self.present) in map(_letters, self.asked)

    @property
    def is_left_behind(self) -> bool:
        """Whether the file kept its name when shading moved the loader."""
        return any(is_left_behind(self.present, name, self.loader) for name in self.asked)

    @property
    def misreads_cpu(self) -> bool:
        """Whether it names the processor on an Intel Mac, and has no word for this one."""
        named = map(platform_in, self.asked)
        knows_cpu = any(each.arm64 or each.universal for each in named)
        return (
            bool(self.asked)
            and self.host is INTEL_MAC
            and names_intel(self.witness)
            and not knows_cpu
        )

    @property
    def symptom(self) -> str:
        """The failure, unless nothing is known of it but that there is one."""
        return "" if self.failure == "java.lang.Exception" else self.failure


@dataclass
class LoaderLookups:
    """What one loader finds on Apple Silicon, compared with other platforms."""

    loader: Loader
    picked: dict[str, Evaluation] = field(default_factory=dict)  # by resource, in order
    misses: dict[str, MissedLibrary] = field(default_factory=dict)  # by library key
    seen_elsewhere: set[str] = field(default_factory=set)
    compressed: list[str] = field(default_factory=list)  # resources that it takes on Apple Silicon


def compare_platforms(loader: Loader, graph: CallGraph) -> LoaderLookups:
    class_path = graph.class_path
    lookups, natives = LoaderLookups(loader), class_path.natives
    evaluations = loader.outermost()
    for evaluation in evaluations:
        for resource in _finds(evaluation.here, class_path):
            lookups.picked.setdefault(resource, evaluation)
        taken = (name for name in evaluation.here.misses if name in class_path.resources)
        lookups.compressed += filter(compressed_key, taken)
    served = {library_key(r) for r in lookups.picked if APPLE_SILICON.can_load(natives[r])}
    served.update(map(compressed_key, lookups.compressed))
    with_arm64 = {library_key(name) for name, file in natives.items() if has_arm64(file)}
    for resource, evaluation in list(lookups.picked.items()):
        is_unusable = not APPLE_SILICON.can_load(natives[resource])
        # It was tried and passed over, or was reached only by a wrong guess.
        key, here = library_key(resource), evaluation.here
        is_guess = here.guessed and "os.arch" not in here.properties_read and key in with_arm64
        if is_unusable and (key in served or is_guess or not _is_sure(evaluation, class_path)):
            del lookups.picked[resource]
    for evaluation in sorted(evaluations, key=lambda each: not each.is_exact):
        for miss in _misses(loader.name, evaluation, class_path):
            lookups.seen_elsewhere.add(miss.witness)
            if (key := library_key(miss.witness or miss.present)) not in served:
                known = lookups.misses.get(key)
                if known is None or _weight(miss) > _weight(known):
                    lookups.misses[key] = _with_ways_round(miss, evaluation, loader, graph)
    misses = lookups.misses.values()
    lookups.misses = {k: m for k, m in lookups.misses.items() if not _is_unreached(m, misses)}
    return lookups


def _with_ways_round(
    miss: MissedLibrary, evaluation: Evaluation, loader: Loader, graph: CallGraph
) -> MissedLibrary:
    """Add what suggests that the jar is of use without this library."""
    here = evaluation.here
    if here.failure:
        sound = (e.here for e in loader.evaluations if not (e.here.failure or e.here.doubtful))
        is_apart = any(here.loaded.keys() <= each.loaded.keys() for each in sound)
        return miss._replace(others_load_alone=miss.loads_others and is_apart)
    working = (each for each in evaluation.elsewhere if miss.witness in each.loaded)
    return miss._replace(is_recorded=any(records_outcome(graph, here, each) for each in working))


def asked_in_vain(evaluation: Evaluation, class_path: ClassPath) -> str:
    """Return the library that an entry asks for last and then fails, if no platform has it."""
    here = evaluation.here
    if not (here.failure and here.requests and _is_sure(evaluation, class_path)):
        return ""
    last = next(reversed(here.requests))
    is_library = last.endswith((".dylib", ".jnilib")) and HOLE not in last
    is_known = library_key(last) in map(library_key, class_path.natives)
    return last if is_library and not is_known and last not in class_path.resources else ""


def _is_unreached(miss: MissedLibrary, misses: Collection[MissedLibrary]) -> bool:
    """Whether it is not asked for because an earlier library fails, and so may be in its place."""
    earlier = [other for other in misses if other.asked or other.picked]
    if miss.asked or miss.picked or not miss.present or not earlier:
        return False
    folder = dirname(miss.present)
    return not any(
        other.present
        and dirname(other.present) == folder
        and folder not in map(dirname, other.asked)
        for other in earlier
    )


def _weight(miss: MissedLibrary) -> tuple[bool, ...]:
    return bool(miss.witness), bool(miss.asked), bool(miss.failure)


def _finds(trace: Trace, class_path: ClassPath) -> list[str]:
    """Return the files asked for by name, or by a template that fits only this platform's."""
    found = list(trace.found)
    for template in trace.templates[:_MOST_COMPARED]:
        fitting = {name: file for name, file in class_path.natives.items() if fits(template, name)}
        if _is_telling(template) and all(map(trace.host.can_load, fitting.values())):
            found += fitting
    return found


def _is_telling(template: str) -> bool:
    """Whether enough of a name is known that a file which fits it is likely the one meant."""
    has_known_part = HOLE not in dirname(template) or len(basename(template).strip(HOLE)) > 4
    return has_known_part and bool(platform_in(template).label)


def _is_sure(evaluation: Evaluation, class_path: ClassPath) -> bool:
    """Whether the choice of platform was worked out, and not guessed."""
    if evaluation.here.doubtful:
        return False
    if not evaluation.here.guessed:
        return True
    # Guesses about the system show as finds for several systems, or for the wrong one on Intel.
    for trace in evaluation.traces:
        kinds = {class_path.natives[name].content for name in trace.found}
        if len(kinds) > 1 or (trace.host is INTEL_MAC and kinds - {Content.MACHO}):
            return False
    return bool(evaluation.here.properties_read & {"os.name", "os.arch"})


def _misses(loader: str, evaluation: Evaluation, class_path: ClassPath) -> Iterator[MissedLibrary]:
    here, natives = evaluation.here, class_path.natives
    if not _is_sure(evaluation, class_path):
        return
    unasked = [name for name, file in natives.items() if has_arm64(file) and name not in here.found]
    witnesses: dict[str, tuple[str, JvmHost]] = {}
    for trace in evaluation.elsewhere:
        for name in _finds(trace, class_path):
            if trace.host.can_load(natives[name]):
                witnesses.setdefault(library_key(name), (name, trace.host))
    for_macs = {library_key(name) for name, file in natives.items() if is_for_macos(file)}
    astray = _in_respelled_folders(here, unasked)
    keys = dict.fromkeys(
        witnesses or (library_key(name) for name in here.misses if HOLE not in name)
    )
    served = {library_key(name) for name in here.found if has_arm64(natives[name])}
    left_behind = {
        library_key(name): twin
        for name in here.misses[:_MOST_COMPARED]
        for twin in unasked[:_MOST_COMPARED]
        if library_key(name) not in served and is_left_behind(twin, name, loader)
    }
    keys |= dict.fromkeys((*astray, *left_behind))
    for key in list(keys)[:_MOST_COMPARED]:
        witness, host = witnesses.get(key, ("", None))
        asked = _asked_for(key, witness, here, class_path) or astray.get(key, ())
        twins = _twins(key, witness, unasked)[:_MOST_COMPARED]
        twins = twins or ([left_behind[key]] if key in left_behind else [])
        if any(fits(template, twin) for template in here.templates for twin in twins):
            continue
        present = max(twins, key=lambda twin: _likeness(twin, [*asked, witness]), default="")
        picked = next((name for name in here.found if library_key(name) == key), "")
        if present and here.guessed and "os.arch" not in here.properties_read:
            if not asked or any(platform_in(name).cpus for name in asked):
                continue  # a guess may have chosen the processor
            host = None
        # It is not seen to find a Mac build that is there, so it was not read right for Macs.
        is_unseen = not (asked or picked) and (not present or _stops_on_intel_too(evaluation))
        if host is LINUX and is_unseen and key in for_macs:
            continue
        if witness or present:
            yield MissedLibrary(
                loader, asked, present, picked, witness, host, here.failure, bool(here.loaded)
            )


def _stops_on_intel_too(evaluation: Evaluation) -> bool:
    """Whether it fails on any Mac before it asks for a file, as a check of the setup would."""
    return any(
        trace.host is INTEL_MAC and trace.failure and not trace.requests
        for trace in evaluation.elsewhere
    )


def _in_respelled_folders(here: Trace, unasked: list[str]) -> dict[str, tuple[str]]:
    """Return, by library key, where a file belongs whose folder is asked for in other words.

    This is for a loader that takes a folder whole, or is told the file's name by its user.
    """
    folders = {*here.listed, *(dirname(name) for name in here.templates)}
    by_outline = {
        _outline(each): each for each in folders if HOLE not in each and platform_in(each).label
    }
    return {
        library_key(name): (f"{folder}/{basename(name)}",)
        for name in unasked[:_MOST_COMPARED]
        if (folder := by_outline.get(_outline(dirname(name)))) and not name.startswith(f"{folder}/")
    }


def _letters(path: str) -> str:
    return re.sub(r"[-_.]", "", path.lower())


def _outline(folder: str) -> str:
    return _letters(without_platform(folder)).replace("/", "")


def _twins(key: str, witness: str, arm64: list[str]) -> list[str]:
    """Return a library's arm64 builds, even one that lacks the prefix that shading gave others."""
    beside = (name for name in arm64 if witness and dirname(name) == dirname(witness))
    return [name for name in arm64 if library_key(name) == key] or [
        name for name in beside if len(own := library_key(name)) > 4 and key.endswith(own)
    ]


def _asked_for(key: str, witness: str, here: Trace, class_path: ClassPath) -> tuple[str, ...]:
    asked = []
    for name in here.misses:
        if HOLE in basename(name) and HOLE not in dirname(name) and dirname(name):
            leaves = (basename(witness), basename(witness).replace(".so", ".dylib"))
            name = next(
                (f"{dirname(name)}/{leaf}" for leaf in leaves if fits(basename(name), leaf)), name
            )
        if HOLE not in name and name not in class_path.natives:
            asked.append(name)
    # A name may hold an architecture in words of the loader's own.
    exact = [name for name in asked if library_key(name) == key]
    alike = [n for n in asked if key and library_key(n).startswith(key) and _is_like(n, witness)]
    # A guess may have left the suffix off a name.
    suffixed = [name for name in exact if "." in basename(name)] if here.guessed else []
    return tuple(dict.fromkeys(suffixed or exact or alike))


def _is_like(path: str, other: str) -> bool:
    return (dirname(path), splitext(path)[1]) == (dirname(other), splitext(other)[1])


def _likeness(path: str, others: list[str]) -> float:
    return max(SequenceMatcher(None, path[-200:], other[-200:]).ratio() for other in others[:4])
