"""Joins the parts of the evaluator, and runs whole modules within the bounds."""

import ast
from collections.abc import Callable, Iterable

from mac_artifact_check._evaluators.python import bounds, objects
from mac_artifact_check._evaluators.python.computer import Computer
from mac_artifact_check._evaluators.python.expressions import EXPRESSIONS
from mac_artifact_check._evaluators.python.record import RunRecord
from mac_artifact_check._evaluators.python.state import Leave, Raised, RunState
from mac_artifact_check._evaluators.python.statements import STATEMENTS, forget_names
from mac_artifact_check._evaluators.python.syntax import ParsedSource
from mac_artifact_check._evaluators.python.values import UNKNOWN, PyModule, PyValue, Scope


class Interpreter(RunState):
    def __init__(
        self,
        computer: Computer,
        parse: Callable[[str], ParsedSource | None],
        follows: Callable[[str], bool],
        is_enough: Callable[[RunRecord], bool],
    ) -> None:
        """`follows` says which source files are evaluated as soon as they are imported."""
        super().__init__(computer)
        self._parse, self._follows, self._is_enough = parse, follows, is_enough
        self._marks, self._woken_marks = bounds.RUN_MARKS, 0
        self.run_limit = bounds.RUN_STEPS

    def evaluate(self, node: ast.expr, scope: Scope) -> PyValue:
        self.spend()
        evaluate = EXPRESSIONS.get(type(node))
        return self.current(evaluate(self, node, scope)) if evaluate else UNKNOWN

    def execute(self, body: Iterable[ast.stmt], scope: Scope) -> None:
        for node in body:
            self.spend()
            self.lines[-1] = (scope.module.file, node.lineno)
            STATEMENTS.get(type(node), forget_names)(self, node, scope)

    def call(self, function: PyValue, /, *arguments: PyValue, **keywords: PyValue) -> PyValue:
        return objects.call_value(self, function, arguments, keywords)

    def attribute(self, value: PyValue, name: str) -> PyValue:
        return objects.get_attribute(self, value, name)

    def run_module(self, module: PyModule) -> None:
        self.modules[module.name] = module
        module.waiting = True
        if self._follows(module.file):
            try:
                self._run_source(module)
            except Raised:
                self.modules.pop(module.name, None)
                raise

    def wake(self, module: PyModule) -> None:
        """What it raises was due at its import, so here it only leaves the rest unknown."""
        if self._woken_marks > bounds.WAKING_MARKS:
            module.waiting, module.partial = False, True
            return
        outside = self.guards, self.record.risks
        self.guards, self.record.risks = [], set()
        try:
            self._run_source(module)
        except Raised:
            module.partial = True
        finally:
            self.guards, self.record.risks = outside

    def _run_source(self, module: PyModule) -> None:
        """A module runs once whichever branch imports it, so its writes are never undone."""
        module.waiting, module.running = False, True
        outer, start = (self.journal, self.step_limit, self.steps), len(self.pending)
        self.journal = []
        self.lines.append((module.file, 0))
        try:
            self._run_blocks(module)
        except bounds.PastBoundError:
            module.partial, self.record.complete = True, False
        finally:
            module.running = False
            self.lines.pop()
            self.journal = outer[0]
            self.step_limit = min(outer[1] + self.steps - outer[2], self.run_limit)
            for each in self.pending[start:]:
                each.mark = len(self.journal)

    def _run_blocks(self, module: PyModule) -> None:
        affordable = self._marks > 0 and len(self.lines) < bounds.DEPTH
        if not affordable or not (source := self._parse(module.file)):
            module.partial = True  # as unknown as another distribution's module
            return
        scope = Scope(module, module.names)
        for block, marks in source.blocks():
            self._marks -= marks
            self._woken_marks += 0 if self._follows(module.file) else marks
            for node in block:
                events = len(self.record.events)
                self._run_statement(node, scope)
                is_outermost = len(self.lines) == 1 and len(self.record.events) > events
                if is_outermost and self._is_enough(self.record):
                    module.partial = True
                    return

    def _run_statement(self, node: ast.stmt, scope: Scope) -> None:
        """One costly statement leaves its own results unknown, and the module goes on."""
        self.step_limit = min(self.steps + bounds.STATEMENT_STEPS, self.run_limit)
        mark, start = len(self.journal), len(self.pending)
        try:
            self.execute([node], scope)
        except Raised:
            raise
        except (bounds.PastBoundError, RecursionError, Leave):
            self.step_limit = self.run_limit
            scope.module.partial, self.record.complete = True, False
            del self.pending[start:]
            self.blur(mark)
            forget_names(self, node, scope)
