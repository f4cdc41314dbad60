"""The evaluator's front door: imports a module, calls some of its functions, and records both."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.computer import PREFIX, Computer
from mac_artifact_check._evaluators.python.finder import import_module
from mac_artifact_check._evaluators.python.interpreter import Interpreter
from mac_artifact_check._evaluators.python.record import RunRecord
from mac_artifact_check._evaluators.python.state import Leave, Raised
from mac_artifact_check._evaluators.python.syntax import ParseBudget, ParsedSource
from mac_artifact_check._evaluators.python.values import (
    UNKNOWN,
    PyClass,
    PyFunction,
    PyModule,
    PyObject,
)


class RunStart(NamedTuple):
    """Where a run begins: the import of a module, and then perhaps a call."""

    module: str
    function: str = ""  # "name", "Class" for its constructor, or "Class.method"


class Evaluator:
    """Runs one wheel's code any number of times, sharing its syntax trees and one budget."""

    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._read = read
        self._parse_budget = ParseBudget()
        self._steps = bounds.TOTAL_STEPS
        self.parsed = cache(self._parse)

    def _parse(self, file: str) -> ParsedSource | None:
        text = self._read(file)
        return None if text is None else ParsedSource(text, self._parse_budget)

    def run(
        self,
        computer: Computer,
        module: str,
        functions: Sequence[str] = (),
        follows: Callable[[str], bool] = lambda file: True,
        is_enough: Callable[[RunRecord], bool] = lambda record: False,
    ) -> dict[RunStart, RunRecord]:
        """Imports the module and, if that may succeed, calls each function on its own.

        A source file that `follows` rejects is evaluated only once one of its names is used.
        The import ends early, after a top-level statement, once `is_enough` holds for its record.
        """
        interpreter = Interpreter(computer, self.parsed, follows, is_enough)
        interpreter.run_limit = min(bounds.RUN_STEPS, self._steps)
        imported = _record(interpreter, partial(import_module, interpreter, module))
        imported.paths = dict(_installed_paths(interpreter))
        records = {RunStart(module): imported}
        if not imported.crash and (own := interpreter.modules.get(module)):
            if type(exports := own.names.get("__all__")) in (list, tuple):
                imported.exports = tuple(each for each in exports or () if isinstance(each, str))
            written = len(interpreter.written)
            for function in functions:
                record = _record(interpreter, partial(_call, interpreter, own, function))
                record.complete &= imported.complete
                record.guessed |= imported.guessed
                records[RunStart(module, function)] = record
                interpreter.undo(0)
                del interpreter.written[written:]
        self._steps -= interpreter.steps
        return records


def _record(interpreter: Interpreter, action: Callable[[], object]) -> RunRecord:
    record = interpreter.record = RunRecord()
    interpreter.pending.clear()
    interpreter.journal.clear()
    interpreter.step_limit = min(interpreter.steps + bounds.STATEMENT_STEPS, interpreter.run_limit)
    try:
        action()
    except Raised as raised:
        record.crash = raised.crash
    except (bounds.PastBoundError, RecursionError, Leave):
        record.complete = False
    return record


def _call(interpreter: Interpreter, module: PyModule, function: str) -> None:
    """Calls with the defaults. Other arguments, and a method's instance, are unknown."""
    name, _, method = function.partition(".")
    target = module.names.get(name)
    try:
        if method and isinstance(target, PyClass):
            instance = PyObject(PyClass(name, [target, UNKNOWN], {}))
            interpreter.call(interpreter.attribute(instance, method))
        elif isinstance(target, PyClass | PyFunction):
            interpreter.call(target)
    except Raised as raised:
        if not raised.may_be_success:  # a command's `main` often ends with `sys.exit(status)`
            raise


def _installed_paths(interpreter: Interpreter) -> Iterator[tuple[tuple[str, str], str]]:
    for module in interpreter.modules.values():
        for name, value in module.names.items():
            is_path = isinstance(value, str | PurePosixPath) and str(value).startswith(PREFIX)
            if is_path and name != "__file__":
                yield (module.file, name), str(value)
