"""Runs the modules of a wheel that may open files, as an Apple Silicon Mac would."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.record import Act, RunRecord
from mac_artifact_check._evaluators.python.runs import RunStart
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.cpython.environment import place_of
from mac_artifact_check._loaders.cpython.reach import CodeReach
from mac_artifact_check._loaders.cpython.suspects import Suspects, opening_patterns
from mac_artifact_check._loaders.dyld import runs_on_mac


class SurveyedRun(NamedTuple):
    source: File
    start: RunStart
    record: RunRecord


class LoaderSurvey:
    def __init__(self, reach: CodeReach, suspects: Suspects, spare: Sequence[File]) -> None:
        self.reach, self._suspects, self.spare = reach, suspects, spare
        self._environment = reach.environment
        self.mac = self._environment.computer(fails=self._environment.really_fails)
        self._natives = {place_of(file) for file in spare if runs_on_mac(file)}

    @cached_property
    def cases(self) -> list[SurveyedRun]:
        cases: list[SurveyedRun] = []
        for source in self._suspects.on_their_own[: bounds.MODULES]:
            cases += self._run(source)
        for source in self._suspects.loaders[: bounds.MODULES]:
            opened = {path for case in cases for path in bundled_files(case.record)}
            if opened and opened >= self._natives:
                break
            cases += self._run(source)
        return cases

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
        return {path for case in self.cases for path in bundled_files(case.record)}

    @cached_property
    def tried(self) -> list[File]:
        """The files that are opened, and those that a run tries to open and dyld refuses."""
        events = (each for case in self.cases for each in case.record.of(Act.LOADS, Act.STARTS))
        paths = dict.fromkeys(event.subject for event in events if event.found)
        return list(filter(None, map(self._environment.file_at, paths)))

    @cached_property
    def unexplained(self) -> list[File]:
        """Libraries that no run opens, where some code loads a path that was not worked out."""
        records = [case.record for case in self.cases]
        lost = any(not each.complete or each.of(Act.LOADS_UNKNOWN) for each in records)
        return self.unopened if lost and not self.opened else []

    @cached_property
    def abandoned(self) -> list[File]:
        """Libraries that no run opens, where an import raises an exception instead."""
        raises = any(case.record.crash and not case.start.function for case in self.cases)
        return self.unopened if raises and not self.tried else []

    @cached_property
    def unopened(self) -> list[File]:
        return [f for f in self.spare if runs_on_mac(f) and place_of(f) not in self.opened]


def bundled_files(record: RunRecord) -> list[str]:
    """Returns the installed libraries and programs that the run opens."""
    opened = record.of(Act.LOADS, Act.STARTS)
    return [event.subject for event in opened if event.found and not event.failed]
