"""How much a wheel's own code depends on one of its files.

The code that mentions the file is run twice: once with the file failing to load, and once with it
loading. Whatever goes wrong only in the first run is put down to the file.
"""

import builtins
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from posixpath import commonprefix, dirname

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.computer import (
    APPLE_SILICON,
    INTEL_MAC,
    LINUX,
    Computer,
    PythonHost,
)
from mac_artifact_check._evaluators.python.outline import functions_mentioning
from mac_artifact_check._evaluators.python.record import Act, RunRecord
from mac_artifact_check._evaluators.python.runs import Evaluator, RunStart
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.cpython.environment import PythonEnvironment, place_of, shown
from mac_artifact_check._loaders.cpython.harm import Records, events_on, handing, harm
from mac_artifact_check._loaders.cpython.results import Reach
from mac_artifact_check._loaders.cpython.sources import SourceSearch, is_public, module_name
from mac_artifact_check._loaders.cpython.suspects import LOAD_WORDS, name_words, opening_patterns

_IMPORT_LEVELS = 6  # importers of importers that are followed towards the top of the package
_IMPORTERS = 8  # at each of those levels
# A name in an import statement, on a line of imported names, or in a string for importlib.
_IMPORTED = (
    rb"(?m)(?:\b(?:from|import)\b[^\n]{0,400}\b|^[ \t]{1,32}|[\"'.])%b\b"
    rb"(?:[\"',]|[ \t]+(?:as|import)\b|[ \t)]*(?:[#;]|\r?$)|(?:\.\w+)+(?: import|\r?$))"
)


class CodeReach:
    def __init__(self, environment: PythonEnvironment, search: SourceSearch) -> None:
        self.environment, self._search = environment, search
        self.evaluator = Evaluator(environment.read)
        self.of = cache(self._of)
        self.functions = cache(self._functions)
        self._as_is = cache(self._run_as_is)
        self.seen: dict[str, list[RunRecord]] = {}  # by a file's path, the runs made to ask of it
        self._of_source: dict[str, Reach] = {}

    def run(
        self,
        computer: Computer,
        source: File,
        functions: Sequence[str] = (),
        is_enough: Callable[[RunRecord], bool] = lambda record: False,
    ) -> Records:
        """Runs one module. Those that it imports are evaluated only if it uses their names."""
        module, follows = module_name(source.name), place_of(source).__eq__
        return self.evaluator.run(computer, module, functions, follows, is_enough)

    def _run_as_is(self, host: PythonHost, source: File, functions: Sequence[str]) -> Records:
        """This run does not depend on the file in question, so many questions share it."""
        return self.run(
            self.environment.computer(host, self.environment.really_fails), source, functions
        )

    def _functions(self, source: File, patterns: tuple[str, ...]) -> tuple[str, ...]:
        parsed = self.evaluator.parsed(place_of(source))
        return tuple(functions_mentioning(parsed, patterns)) if parsed else ()

    def _of(self, file: File, is_module: bool) -> Reach:
        if is_module:
            return self._of_module(file, _IMPORT_LEVELS)
        words = name_words(file)
        sources = [each for word in words for each in self._search.with_word(word)]
        loaders = [each for word in LOAD_WORDS for each in self._search.with_word(word)]
        both = [each for each in sources if each in loaders]
        top = [s for s in self._search.files[:1] if not file.arm64 and file.macho]
        groups = (both, sources[:12], top, loaders)
        sources = [each for group in groups for each in _nearest(file, group)]
        return self._worst(file, sources, opening_patterns([file]), _IMPORT_LEVELS)

    def _of_module(self, file: File, levels: int) -> Reach:
        word = module_name(file.name).rpartition(".")[2]
        return self._worst(file, self._importers(file), (rf"\b{re.escape(word)}\b",), levels)

    def _importers(self, file: File) -> list[File]:
        """Returns the modules outside this one that may import it, the likeliest first."""
        module = module_name(file.name)
        word = module.rpartition(".")[2]
        found = self._search.matching(word, _IMPORTED % re.escape(word).encode())
        outside = [s for s in found if not f"{module_name(s.name)}.".startswith(f"{module}.")]
        return _nearest(file, outside)

    def calling(self, function: str) -> list[File]:
        """Returns the modules that seem to call a function of this name."""
        return self._search.matching(function, rb"(?<!def )\b%b\(" % function.encode())

    def is_left_alone(self, source: File) -> bool:
        """Says whether no code was seen to import a module, and users are not meant to either.

        A public module that the package imports only on some other platform is one of these.
        """
        module = module_name(source.name)
        if "." not in module or (is_public(module) and not self._importers(source)):
            return False
        return self.of(source, True) is Reach.UNSEEN

    def is_imported(self, file: File) -> bool:
        """Says whether some code imports the file as a module, and does not just open it."""
        word = module_name(file.name).rpartition(".")[2]
        pattern = rb"(?m)import_module|__import__|^[^\"'\n]*\b%b\b" % re.escape(word).encode()
        computer = self._computer(file, APPLE_SILICON, lambda path: False)
        # A name in quotes alone is how code that opens the file with ctypes spells it.
        unquoted = self._search.matching(word, pattern)
        sources = [each for each in self._importers(file) if each in unquoted]
        for source in sources[: bounds.MODULES]:
            functions = self.functions(source, (rf"\b{word}\b",))
            runs = self.run(computer, source, functions).values()
            if any(e.subject == place_of(file) for run in runs for e in run.of(Act.IMPORTS)):
                return True
        return False

    def is_exported(self, file: File) -> bool:
        package, _, name = module_name(file.name).rpartition(".")
        runs = (
            self.run(self.environment.computer(), source)
            for source in self._search.with_word(name)
            if module_name(source.name) == package
        )
        return any(name in record.exports for records in runs for record in records.values())

    def may_chmod(self, file: File) -> bool:
        """Says whether the code that deals with a file sets its mode, or that of an unknown one."""
        self.of(file, False)
        events = (each for run in self.seen.get(file.path, ()) for each in run.of(Act.CHMODS))
        return any(each.subject in ("", place_of(file)) for each in events)

    def may_load(self, file: File) -> bool:
        """Says whether the code opens a library, or names it and opens something unknown."""
        if self.of(file, False) > Reach.ELSEWHERE:
            return True
        naming = {place_of(s) for word in name_words(file) for s in self._search.with_word(word)}
        runs = self.seen.get(file.path, ())
        unknown = (each.chain for run in runs for each in run.of(Act.LOADS_UNKNOWN))
        return any(line.file in naming for chain in unknown for line in chain)

    def of_source(self, source: File, levels: int = _IMPORT_LEVELS) -> Reach:
        """Returns what it does to the package that this module cannot be imported."""
        module = module_name(source.name)
        if "." not in module:
            return Reach.START
        if source.path not in self._of_source:
            self._of_source[source.path] = Reach.UNSEEN  # imports may form a circle
            reach = self._of_module(source, levels - 1) if levels else Reach.UNSEEN
            # Users may import a public module themselves, unless the package is seen to avoid it.
            if is_public(module) and reach not in (Reach.ELSEWHERE, Reach.CAUGHT):
                reach = max(reach, Reach.MODULE)
            elif reach is Reach.UNSEEN:
                reach = Reach.POSSIBLE
            self._of_source[source.path] = reach
        return self._of_source[source.path]

    def _worst(
        self, file: File, sources: list[File], patterns: tuple[str, ...], levels: int
    ) -> Reach:
        worst = Reach.UNSEEN
        most = bounds.MODULES if levels == _IMPORT_LEVELS else _IMPORTERS
        sources = list(dict.fromkeys(sources))[:most]
        for source in sources:
            # Once an import is known to fail, only the package's top can make matters worse.
            if worst < Reach.MODULE or (worst < Reach.START and source.name.count("/") <= 1):
                worst = max(worst, self._through(file, source, (), levels))
        enough = Reach.POSSIBLE if file.path.endswith(".py") else Reach.CALL
        for source in sources:
            if worst < enough and (functions := self.functions(source, patterns)):
                worst = max(worst, self._through(file, source, functions, levels))
        if worst is Reach.UNSEEN and self._opened_elsewhere(file, sources, patterns):
            return Reach.ELSEWHERE
        return worst

    def _through(self, file: File, source: File, functions: Sequence[str], levels: int) -> Reach:
        """Returns the worst that the file's failure does by way of this one module."""
        target, fails = place_of(file), self.environment.really_fails
        if not _may_be_module(file):
            records = self._as_is(APPLE_SILICON, source, functions).values()
            places = self._places(file)
            events = [event for record in records for event in record.events]
            paths = [e.subject for e in events] + [p for r in records for p in r.paths.values()]
            is_met = any(shown(path) in places for path in paths)
            if not is_met and not any(event.failed and event.found for event in events):
                self.seen.setdefault(file.path, []).extend(records)
                return Reach.UNSEEN
        alone = self._compare(file, source, functions, lambda path: False)
        # A fallback may be broken too, and a second choice is tried only if the first fails.
        tried = (e.subject for each in self.seen[file.path][-len(alone) :] for e in each.events)
        if any(fails(path) for path in set(tried) - {target} if not path.endswith(".py")):
            for start, reach in self._compare(file, source, functions, fails).items():
                alone[start] = max(reach, alone.get(start, reach))
        reach = max(alone.values())
        if reach <= Reach.CAUGHT:
            return reach
        importing = self.of_source(source, levels)
        if reach is Reach.MODULE or importing <= Reach.ELSEWHERE:
            return importing
        return reach if importing > Reach.CAUGHT else min(reach, Reach.POSSIBLE)

    def _compare(
        self, file: File, source: File, functions: Sequence[str], fails: Callable[[str], bool]
    ) -> dict[RunStart, Reach]:
        target, computer = place_of(file), partial(self._computer, file, APPLE_SILICON)
        failing = self.run(computer(lambda p: p == target or fails(p)), source, functions)
        self.seen.setdefault(file.path, []).extend(failing.values())

        @cache
        def control() -> Records:
            return self.run(computer(lambda p: p != target and fails(p)), source, functions)

        return {
            start: harm(target, start, record, control)
            or handing(self._places(file), start, record)
            for start, record in failing.items()
        }

    def _places(self, file: File) -> tuple[str, ...]:
        """Returns the file's path, and its folder's unless that is one of Python code."""
        folder = dirname(place_of(file))
        names = self.environment.computer().disk.children(folder) or ()
        holds_code = any(name.endswith(".py") and name != "__init__.py" for name in names)
        is_inner = "/" in shown(folder)
        return shown(place_of(file)), *([shown(folder)] if is_inner and not holds_code else [])

    def _computer(self, file: File, host: PythonHost, fails: Callable[[str], bool]) -> Computer:
        """A module is offered under the name that Python prefers, so that its import is seen."""
        computer, target = self.environment.computer(host, fails), place_of(file)
        if not _may_be_module(file):
            return computer
        stem = f"{dirname(target)}/{target.rpartition('/')[2].partition('.')[0]}"
        if file.path.endswith(".py"):
            computer = replace(computer, source_errors=self._errors_of(file))
        return replace(computer, copies={stem + computer.extension_suffixes[0]: target})

    def _errors_of(self, source: File) -> tuple[type[BaseException], ...]:
        """Returns what a module raises when it fails, which decides whether an importer copes."""
        (record,) = self._as_is(APPLE_SILICON, source, ()).values()
        usual = (ImportError, OSError)  # of an extension module, and of a library
        if not (crash := record.crash):
            return usual
        if any(each.failed and each.chain == crash.chain for each in record.of(Act.LOADS)):
            return (OSError,)
        kind = getattr(builtins, crash.exception, None)
        is_built_in = isinstance(kind, type) and issubclass(kind, BaseException)
        return (kind, *usual) if kind and is_built_in else usual

    def _opened_elsewhere(self, file: File, sources: list[File], patterns: tuple[str, ...]) -> bool:
        """Says whether another platform opens the file where Apple Silicon surely does not."""
        seen = self.seen.get(file.path, [])
        if file.arm64 or not all(each.complete for each in seen):
            return False
        for host, source in product((INTEL_MAC, LINUX), sources):
            functions = self.functions(source, patterns)
            if _may_be_module(file):
                records = self.run(
                    self._computer(file, host, lambda path: False), source, functions
                )
            else:
                records = self._as_is(host, source, functions)
            if any(any(events_on(place_of(file), record)) for record in records.values()):
                return True
        return False


def _may_be_module(file: File) -> bool:
    return file.path.endswith((".so", ".pyd", ".py"))


def _nearest(file: File, sources: Sequence[File]) -> list[File]:
    """Puts a top-level `__init__.py` first, and then the modules in the file's own folders."""
    return sorted(
        sources,
        key=lambda each: (
            "." in module_name(each.name),
            -commonprefix([each.name, file.name]).count("/"),
        ),
    )
