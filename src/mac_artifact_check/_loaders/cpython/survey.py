"""Runs the modules of a wheel that may open files, as an Apple Silicon Mac would."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import dirname
from typing import NamedTuple

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.computer import INTEL_MAC
from mac_artifact_check._evaluators.python.record import Act, RunRecord
from mac_artifact_check._evaluators.python.runs import RunStart
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.cpython.environment import place_of
from mac_artifact_check._loaders.cpython.reach import CodeReach
from mac_artifact_check._loaders.cpython.suspects import Suspects, opening_patterns
from mac_artifact_check._loaders.dyld import runs_on_mac

_CALLERS = 8  # functions whose callers are sought, and modules that are then run


class SurveyedRun(NamedTuple):
    source: File
    start: RunStart
    record: RunRecord


class LoaderSurvey:
    def __init__(
        self, reach: CodeReach, suspects: Suspects, spare: Sequence[File], *, has_extensions: bool
    ) -> None:
        self.reach, self._suspects, self.spare = reach, suspects, spare
        self.has_extensions = has_extensions
        self._environment = reach.environment
        self.mac = self._environment.computer(fails=self._environment.really_fails)
        self._natives = {place_of(file) for file in spare if runs_on_mac(file)}

    @cached_property
    def cases(self) -> list[SurveyedRun]:
        cases: list[SurveyedRun] = []
        for source in self._suspects.on_their_own[: bounds.MODULES]:
            cases += self._run(source)
        for source in self._suspects.loaders[: bounds.MODULES]:
            if _opened_in(cases) >= self._natives > set():
                return cases
            cases += self._run(source)
        return cases if _opened_in(cases) else [*cases, *self._run_callers(cases)]

    def _run_callers(self, cases: Sequence[SurveyedRun]) -> Iterator[SurveyedRun]:
        """Runs the modules that call a loading function, since they may give it the right path."""
        vain = (
            c
            for c in cases
            if c.start.function and c.record.of(Act.LOADS, Act.LOADS_UNKNOWN, Act.PROBES)
        )
        names = list(dict.fromkeys(case.start.function.rpartition(".")[2] for case in vain))
        callers = dict.fromkeys(s for name in names[:_CALLERS] for s in self.reach.calling(name))
        pattern = rf"\b(?:{'|'.join(names)})\("
        done = {(case.source, case.start) for case in cases}
        for source in list(callers)[: _CALLERS if self._natives else 0]:
            runs = self.reach.run(self.mac, source, self.reach.functions(source, (pattern,)))
            yield from (SurveyedRun(source, *e) for e in runs.items() if (source, e[0]) not in done)

    def _run(self, source: File) -> list[SurveyedRun]:
        def is_enough(record: RunRecord) -> bool:
            is_only_a_loader = source not in self._suspects.on_their_own
            return is_only_a_loader and set(bundled_files(record)) >= self._natives > set()

        records = self.reach.run(self.mac, source, (), is_enough)
        opens_at_import = any(map(bundled_files, records.values()))
        patterns = opening_patterns(self.spare)
        if not opens_at_import and (functions := self.reach.functions(source, patterns)):
            records = self.reach.run(self.mac, source, functions)
        return [SurveyedRun(source, *each) for each in records.items()]

    @cached_property
    def opened(self) -> set[str]:
        """The installed libraries and programs that some run opens."""
        return _opened_in(self.cases)

    @cached_property
    def tried(self) -> list[File]:
        """The files that are opened, and those that a run tries to open and dyld refuses."""
        events = (each for case in self.cases for each in case.record.of(Act.LOADS, Act.STARTS))
        paths = dict.fromkeys(event.subject for event in events if event.found)
        return list(filter(None, map(self._environment.file_at, paths)))

    @cached_property
    def chosen(self) -> list[File]:
        """Intel files that a variable names on Apple Silicon, while an Intel Mac gets another."""
        intel_only = {place_of(f): f for f in self.spare if f.macho and not f.arm64}
        found = []
        for source, _, record in self.cases:
            ours = {name: path for name, path in record.paths.items() if path in intel_only}
            runs = self.reach.run(self._environment.computer(INTEL_MAC), source) if ours else {}
            for name, theirs in (each for run in runs.values() for each in run.paths.items()):
                if name in ours and theirs != ours[name] and theirs in intel_only:
                    found.append(intel_only[ours[name]])
        return found

    @cached_property
    def lost_track(self) -> bool:
        """Whether no file is opened, and a run was cut short, raised or loaded an unknown path."""
        return not self.tried and any(
            not record.complete or record.of(Act.LOADS_UNKNOWN) or (record.crash and not function)
            for _, (_, function), record in self.cases
        )

    @cached_property
    def unaccounted(self) -> list[File]:
        """The Mac files that no run tries to open, passes to other code or puts in a variable."""
        records = [case.record for case in self.cases]
        paths = {event.subject for record in records for event in record.of(Act.HANDS_OVER)}
        paths |= {path for record in records for path in record.paths.values()}
        return [
            file
            for file in self.unopened
            if file not in self.tried
            and (self.lost_track or not {place_of(file), dirname(place_of(file))} & paths)
        ]

    @cached_property
    def unopened(self) -> list[File]:
        return [f for f in self.spare if runs_on_mac(f) and place_of(f) not in self.opened]


def _opened_in(cases: Sequence[SurveyedRun]) -> set[str]:
    return {path for case in cases for path in bundled_files(case.record)}


def bundled_files(record: RunRecord) -> list[str]:
    """Returns the installed libraries and programs that the run opens."""
    opened = record.of(Act.LOADS, Act.STARTS)
    return [event.subject for event in opened if event.found and not event.failed]
