"""Finds where a wheel's own code fails on Apple Silicon for want of a file, or misuses macOS.

A failure is believed only when a control run gets past it: on another platform, with a misplaced
file put back, or with a missing module supplied. Our model's own gaps fail the control too.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from posixpath import basename
from typing import Any

from mac_artifact_check._doubts.wheels import CodeDoubt
from mac_artifact_check._evaluators.python.computer import (
    HOME,
    INTEL_MAC,
    LINUX,
    Computer,
    Loading,
    PythonHost,
)
from mac_artifact_check._evaluators.python.record import Act, Event, RunRecord
from mac_artifact_check._evaluators.python.runs import RunStart
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._loaders.cpython.environment import place_of, shown
from mac_artifact_check._loaders.cpython.places import places_tried, possible_moves
from mac_artifact_check._loaders.cpython.results import CodeMiss, Missed, Reach
from mac_artifact_check._loaders.cpython.sources import installs, is_public
from mac_artifact_check._loaders.cpython.survey import LoaderSurvey, SurveyedRun, bundled_files
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._versions import ERAS

_STARTS = 3  # imports or calls that are judged, of those that try the same places
_MOVES = 12  # of those, that are tried
_MACOS_MAJORS = sorted({era.first.major for era in ERAS})


class MissFinder:
    def __init__(self, survey: LoaderSurvey) -> None:
        self._survey, self._reach, self._mac = survey, survey.reach, survey.mac
        self._environment = survey.reach.environment
        self._whole_run = cache(self._run_all_of)
        files = self._environment.wheel.files.values()
        has_linux_code = any(file.content is Content.ELF for file in files)
        self._other_platforms = (INTEL_MAC, LINUX) if has_linux_code else (INTEL_MAC,)

    def misses(self) -> list[CodeMiss]:
        """Returns each miss once, by way of the import or call that leaves the least doubt."""
        best: dict[tuple[Missed, str], CodeMiss] = {}
        tries = Counter[tuple[str, ...]]()
        for case in sorted(self._survey.cases, key=lambda each: not each.record.crash):
            # Many functions meet one fault, and each look at it takes several runs.
            tried = tuple(event.subject for event in places_tried(case.record))
            tries[tried] += bool(tried)
            if case.record.complete and tries[tried] <= _STARTS and (miss := self._judge(case)):
                key = (miss.what, miss.shipped.path if miss.shipped else miss.wanted)
                best[key] = min(best.get(key, miss), miss, key=_rank)
        return list(best.values())

    def _judge(self, case: SurveyedRun) -> CodeMiss | None:
        record = case.record
        if record.crash and not record.crash.chain:
            return None  # the module cannot be imported under its name
        if any(event.failed and event.found for event in record.events):
            return None  # dyld refuses a file that is there, which the other rules report
        miss = (
            self._misuse(case)
            or self._missing_module(case)
            or self._missing_file(case)
            or self._bare_name(case)
            or self._refusal(case)
            or self._dead_variable(case)
        )
        if not miss or self._rests_on_guess(case):
            return None
        # The module's package is imported first, and may set up what the quick run lacked.
        whole = self._whole_run(case.start)
        if record.crash and not _same_end(whole, record):
            return None
        if not record.crash and bundled_files(whole):
            return None
        if self._is_tried_at_import(case, miss):
            miss = miss._replace(doubts=(*miss.doubts, CodeDoubt.CARRIES_ON))
        reach = self._reach.of_source(case.source)
        if CodeDoubt.NOT_CONFIRMED in miss.doubts and self._survey.opened and reach < Reach.START:
            return None  # another module opens the Mac's library, so this may be for Windows
        is_sure = reach is Reach.START and not miss.function
        if miss.works_on == LINUX.label and not (miss.shipped or is_sure):
            return None  # the module or function may be meant for Linux alone
        if reach is Reach.ELSEWHERE:
            return None
        if miss.what is Missed.MODULE and self._reach.is_left_alone(case.source):
            return None
        return _with_doubts(miss, reach, is_vital=self._is_vital(miss))

    def _rests_on_guess(self, case: SurveyedRun) -> bool:
        """Says whether the run goes another way with another macOS in the platform's name."""
        functions = [case.start.function] if case.start.function else []
        for major in _MACOS_MAJORS if case.record.guessed else ():
            runs = self._reach.run(replace(self._mac, macos=major), case.source, functions)
            if not (other := runs.get(case.start)) or _course(other) != _course(case.record):
                return True
        return False

    def _is_vital(self, miss: CodeMiss) -> bool:
        """Says whether the miss leaves the wheel with no native code that anything can open."""
        if not miss.shipped or basename(miss.shipped.path) != basename(miss.wanted):
            return False
        return not (self._survey.opened or self._survey.has_extensions)

    def _is_tried_at_import(self, case: SurveyedRun, miss: CodeMiss) -> bool:
        """Says whether the import makes this call or opens this variable's path, and carries on."""
        if miss.what is not Missed.PATH or (miss.line and not miss.function):
            return False
        imported = self._whole_run(RunStart(miss.module))
        calls = {event.chain for event in places_tried(case.record)} if miss.line else {()}
        # Testing whether the variable's file exists says nothing of what later uses do.
        events = imported.events if miss.line else imported.of(Act.LOADS, Act.STARTS)
        tried = (e for e in events if e.guarded and shown(e.subject) == miss.wanted)
        return not imported.crash and any(
            event.chain[len(event.chain) - len(call) :] == call for event in tried for call in calls
        )

    def _run_all_of(self, start: RunStart) -> RunRecord:
        functions = [start.function] if start.function else []
        records = self._reach.evaluator.run(self._mac, start.module, functions)
        return records.get(start) or records[RunStart(start.module)]

    def _control(self, case: SurveyedRun, computer: Computer) -> RunRecord | None:
        """Returns the same start's run on another computer, if that run gets through."""
        functions = [case.start.function] if case.start.function else []
        # Where the failure is that no file was opened, opening one is as good as finishing.
        opens_none = bool(case.record.crash) and not bundled_files(case.record)

        def is_enough(run: RunRecord) -> bool:
            return opens_none and bool(bundled_files(run)) and not _same_end(run, case.record)

        records = self._reach.run(
            computer, case.source, functions, lambda run: not functions and is_enough(run)
        )
        record = records.get(case.start)
        if record and record.complete and (not record.crash or is_enough(record)):
            return record
        return None

    def _misuse(self, case: SurveyedRun) -> CodeMiss | None:
        crash = case.record.crash
        for event in case.record.of(Act.LOADS, Act.LACKS_FUNCTION):
            if not crash or event.chain != crash.chain:
                continue
            if event.act is Act.LACKS_FUNCTION and not case.start.function:
                return _miss(Missed.SYSTEM_FUNCTION, event, case)
            if event.act is Act.LOADS and self._mac.load(event.subject) is Loading.ABORTS:
                return _miss(Missed.SYSTEM_LIBRARY, event, case)
        return None

    def _missing_module(self, case: SurveyedRun) -> CodeMiss | None:
        lacking = case.record.of(Act.LACKS_MODULE)
        if not (lacking and case.record.crash and self._environment.wheel.claims.arm64):
            return None
        supplied = replace(self._mac, supplies_modules=True)
        if case.start.function or not self._control(case, supplied):
            return None
        # Another part of the same project is pinned, or is named after the package.
        top = lacking[-1].subject.partition(".")[0]
        needs = self._environment.not_given
        shared = any(each.versions.startswith("==") or installs(each, top) for each in needs)
        doubts = (CodeDoubt.REQUIREMENT_MAY_HAVE_IT,) if shared else ()
        return _miss(Missed.MODULE, lacking[-1], case)._replace(doubts=doubts)

    def _missing_file(self, case: SurveyedRun) -> CodeMiss | None:
        tried = places_tried(case.record)
        if not tried or bundled_files(case.record):
            return None
        doubts = () if case.record.crash else (CodeDoubt.CARRIES_ON,)
        control = self._platform_that_opens(case)
        for file, event in islice(possible_moves(self._survey.unopened, tried), _MOVES):
            moved = self._control(case, replace(self._mac, copies={event.subject: place_of(file)}))
            if moved and place_of(file) in bundled_files(moved):
                miss = _miss(Missed.PATH, event, case)
                return miss._replace(doubts=doubts, shipped=file, **_shown_by(control))
        if not control:
            return self._left_out(case, tried)
        if not (case.record.crash or control[0].is_mac):
            return None
        leaf = basename(control[1].path)
        event = next((each for each in tried if basename(each.subject) == leaf), tried[0])
        return _miss(Missed.PATH, event, case)._replace(doubts=doubts, **_shown_by(control))

    def _bare_name(self, case: SurveyedRun) -> CodeMiss | None:
        """The code opens a bundled library by its name alone, which macOS does not look for."""
        record = case.record
        if not record.crash or self._survey.opened or record.of(Act.LOADS_UNKNOWN):
            return None
        # Python itself may search the environment's own lib folder.
        files = {basename(f.path): f for f in self._survey.unopened if "/site-packages/" in f.path}
        for event in record.of(Act.LOADS)[-1:]:
            if event.failed and (file := files.get(event.subject)):
                copies = {f"{HOME}/{event.subject}": place_of(file)}
                if self._control(case, replace(self._mac, copies=copies)):
                    return _miss(Missed.PATH, event, case)._replace(shipped=file)
        return None

    def _left_out(self, case: SurveyedRun, tried: Sequence[Event]) -> CodeMiss | None:
        """A wheel for Apple Silicon whose import would succeed if it held one more file."""
        if not case.record.crash or case.start.function or not self._environment.wheel.claims.arm64:
            return None
        inside = (e for e in tried if e.act is not Act.LISTS and "/site-packages/" in e.subject)
        for event in islice(inside, _MOVES):
            supplied = self._control(
                case, replace(self._mac, copies={event.subject: event.subject})
            )
            if supplied and event.subject in bundled_files(supplied):
                return _miss(Missed.PATH, event, case)._replace(doubts=(CodeDoubt.NOT_CONFIRMED,))
        return None

    def _platform_that_opens(self, case: SurveyedRun) -> tuple[PythonHost, File] | None:
        """Returns another platform on which the same code opens a bundled file, and that file."""
        for host in self._other_platforms:
            record = self._control(case, self._environment.computer(host))
            opened = bundled_files(record) if record else []
            if record and host is LINUX:
                opened += (e.subject for e in record.of(Act.IMPORTS) if e.subject.endswith(".so"))
            if file := next(filter(None, map(self._environment.file_at, opened)), None):
                return host, file
        return None

    def _refusal(self, case: SurveyedRun) -> CodeMiss | None:
        crash = case.record.crash
        intel = self._control(case, self._environment.computer(INTEL_MAC)) if crash else None
        # An Intel Mac that cannot load an arm64 file takes another way, and so proves nothing.
        if not crash or (intel and any(each.failed and each.found for each in intel.events)):
            return None
        control = self._platform_that_opens(case)
        if not control and (case.start.function or not intel):
            return None  # a function may be for Intel Macs alone, and know it
        source = shown(crash.chain[-1].file)
        miss = CodeMiss(Missed.PLATFORM, source, source, crash.chain[-1].number, *case.start)
        return miss._replace(exception=crash.exception, **_shown_by(control or (INTEL_MAC, None)))

    def _dead_variable(self, case: SurveyedRun) -> CodeMiss | None:
        """A variable that names a bundled binary on an Intel Mac, and nothing here."""
        dead = {
            name: path
            for name, path in case.record.paths.items()
            if not self._mac.find(path) and self._mac.names_in(path) is None
        }
        if not dead or not any(file.macho and not file.arm64 for file in self._survey.spare):
            return None
        intel = self._control(case, self._environment.computer(INTEL_MAC))
        for name, path in dead.items():
            theirs = self._mac.find(intel.paths.get(name, "")) if intel else None
            if theirs and (file := self._environment.file_at(theirs)) and file.macho:
                has_arm64 = any(map(runs_on_mac, self._environment.wheel.files.values()))
                doubts = (CodeDoubt.PATH_MAY_BE_UNUSED,) if has_arm64 else ()
                miss = CodeMiss(Missed.PATH, shown(path), shown(name[0]), 0, *case.start)
                return miss._replace(doubts=doubts, **_shown_by((INTEL_MAC, file)))
        return None


def _miss(what: Missed, event: Event, case: SurveyedRun) -> CodeMiss:
    exception = case.record.crash.exception if case.record.crash else ""
    file, line = event.chain[-1]
    return CodeMiss(what, shown(event.subject), shown(file), line, *case.start, exception)


def _shown_by(control: tuple[PythonHost, File | None] | None) -> dict[str, Any]:
    return {"works_on": control[0].label, "witness": control[1]} if control else {}


def _with_doubts(miss: CodeMiss, reach: Reach, *, is_vital: bool) -> CodeMiss:
    """Adds the doubts about whether users ever meet the code that fails."""
    doubts = list(miss.doubts)
    # A module that refuses Apple Silicon, and has no file to open, may be meant for Intel alone.
    needs_start = miss.what is Missed.MODULE or (miss.what is Missed.PLATFORM and not miss.witness)
    if miss.function and not (is_vital or (miss.works_on and is_public(miss.function))):
        doubts.append(CodeDoubt.ONLY_IF_CALLED)
    if reach is Reach.CAUGHT and miss.what is not Missed.SYSTEM_LIBRARY:
        doubts.append(CodeDoubt.CARRIES_ON)
    elif reach is Reach.POSSIBLE or (needs_start and reach < Reach.START):
        doubts.append(CodeDoubt.MAY_BE_UNREACHED)
    return miss._replace(doubts=tuple(dict.fromkeys(doubts)))


def _rank(miss: CodeMiss) -> tuple[int, bool, int]:
    return len(miss.doubts), bool(miss.function), miss.module.count(".")


def _course(record: RunRecord) -> object:
    return record.crash, places_tried(record)


def _same_end(whole: RunRecord, quick: RunRecord) -> bool:
    return bool(whole.crash and quick.crash and whole.crash.chain[-1:] == quick.crash.chain[-1:])
