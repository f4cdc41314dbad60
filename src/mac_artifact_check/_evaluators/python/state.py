"""The state of one run, and how it follows both sides of a test that it cannot decide.

Every write is journalled. An undecided test runs each side, undoes it, and keeps what the sides
agree on. A side that returns, breaks or raises while another goes on is left pending, until the
function, loop or `try` that would receive it ends. So whatever reaches the top is sure to happen.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.computer import HOME, Computer
from mac_artifact_check._evaluators.python.record import (
    Act,
    CallChain,
    Crash,
    Event,
    RunRecord,
    SourceLine,
)
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    Namespace,
    Opaque,
    PyClass,
    PyModule,
    PyObject,
    PyValue,
    Scope,
    join,
    same,
)

Arm = Callable[[], PyValue]
_CONTENTS = ""  # in the journal, stands for all the items of a container


class Leave(BaseException):
    """Evaluated code leaves a statement early."""

    mark = 0  # the journal's length when it became pending


class Returned(Leave):
    def __init__(self, value: PyValue) -> None:
        self.value = value


class Broke(Leave):
    pass


class Continued(Leave):
    pass


class Raised(Leave):
    def __init__(self, value: PyValue, chain: CallChain, *, fatal: bool = False) -> None:
        self.value, self.chain = value, chain  # no chain: unknown code may have raised it
        self.fatal = fatal

    @property
    def may_be_success(self) -> bool:
        """Says whether this ends the program with a status that may be zero."""
        if not isinstance(self.value, PyObject) or self.value.kind is not SystemExit:
            return False
        status = self.value.names.get("code")
        return isinstance(status, Opaque) or status in (None, 0)

    @property
    def crash(self) -> Crash:
        kind = self.value.kind if isinstance(self.value, PyObject) else self.value
        name = kind.name if isinstance(kind, PyClass | Opaque) else getattr(kind, "__name__", "")
        return Crash(name.removesuffix("()") or "an exception", self.chain)


class RunState(ABC):
    def __init__(self, computer: Computer) -> None:
        self.computer = computer
        self.record = RunRecord()
        self.steps, self.step_limit = 0, bounds.RUN_STEPS
        self.lines: list[tuple[str, int]] = []  # one for each open call or import
        self.journal: list[tuple[Any, str, PyValue]] = []
        self.pending: list[Leave] = []
        self.guards: list[bool] = []  # for each open `try`, whether it swallows what it catches
        self.handling: list[Raised] = []
        self.branches = 0
        self.spoiled: dict[int, tuple[PyValue, Opaque]] = {}  # containers of unknown contents
        self.modules: dict[str, PyModule] = {}
        self.process: Namespace = {"cwd": HOME}  # what the standard library remembers
        self.written: list[str] = []  # paths at which unknown code may have put files
        self.imports_altered = False  # a module may exist without a file

    @abstractmethod
    def evaluate(self, node: ast.expr, scope: Scope) -> PyValue: ...

    @abstractmethod
    def execute(self, body: Iterable[ast.stmt], scope: Scope) -> None: ...

    @abstractmethod
    def call(self, function: PyValue, /, *arguments: PyValue, **keywords: PyValue) -> PyValue: ...

    @abstractmethod
    def attribute(self, value: PyValue, name: str) -> PyValue:
        """Returns UNBOUND if the value surely has no such attribute."""

    @abstractmethod
    def run_module(self, module: PyModule) -> None:
        """Evaluates a module that was just imported, or leaves it waiting."""

    @abstractmethod
    def wake(self, module: PyModule) -> None:
        """Evaluates a waiting module, because one of its names is needed."""

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.step_limit:
            raise bounds.PastBoundError

    @property
    def chain(self) -> CallChain:
        return tuple(SourceLine(*line) for line in self.lines)

    def note(self, act: Act, subject: str, *, found: bool = True, failed: bool = False) -> None:
        self.spend(4)
        self.record.events.append(Event(act, subject, self.chain, found, failed, any(self.guards)))

    def error(self, kind: PyValue) -> Raised:
        return Raised(PyObject(kind), self.chain)

    def system_exit(self, status: PyValue = None) -> PyObject:
        """Returns a SystemExit. Inside `except`, an unknown status tells of what was caught."""
        is_complaint = self.handling and isinstance(status, Opaque)
        return PyObject(SystemExit, {"code": 1 if is_complaint else status})

    def may_raise(self, kind: PyValue = UNKNOWN) -> None:
        """Notes that unknown code may fail here, which matters only to an open `try`."""
        if self.guards:
            self._postpone(Raised(PyObject(kind), ()))

    def store(self, names: Namespace, name: str, value: PyValue) -> None:
        self.journal.append((names, name, names.get(name, UNBOUND)))
        _put(names, name, value)

    def about_to_change(self, container: PyValue) -> None:
        self.spend(len(container) // 8)
        self.journal.append((container, _CONTENTS, container.copy()))

    def spoil(self, container: PyValue, *others: PyValue) -> None:
        """Forgets what a container holds, but for some items that it may hold."""
        if type(container) in (list, dict, set):
            lists = [each for each in (container, *others) if isinstance(each, list)]
            items = {id(item): item for each in lists for item in each[: 4 * bounds.OPTIONS]}
            self.spoiled.setdefault(id(container), (container, Opaque(items=(*items.values(),))))

    def current(self, value: PyValue) -> PyValue:
        return self.spoiled[id(value)][1] if id(value) in self.spoiled else value

    def fork(self, *arms: Arm) -> PyValue:
        """Follows each arm as one that may be taken, and returns what they agree on."""
        mark, first_pending = len(self.journal), len(self.pending)
        results, leaves, writes = [], [], []
        for arm in arms:
            self.spend()
            self.branches += 1
            leave = None
            try:
                results.append(arm())
            except Leave as left:
                leaves.append(leave := left)
            finally:
                self.branches -= 1
            written = self.undo(mark)
            if not isinstance(leave, Raised) or self.guards:
                writes.append(written)
        self._merge(writes)
        for each in self.pending[first_pending:]:
            each.mark = min(each.mark, mark)
        for each in leaves[0 if results else 1 :]:
            self._postpone(each)
        if not results:
            raise leaves[0]
        return join(results)

    def perhaps(self, arm: Arm) -> PyValue:
        return self.fork(arm, lambda: UNKNOWN)

    def _postpone(self, leave: Leave) -> None:
        leave.mark = len(self.journal)
        if not isinstance(leave, Raised) or self.guards:
            self.pending.append(leave)
        elif leave.chain:
            self.record.risks.add(leave.crash)

    def take_pending(self, start: int, *kinds: type[Leave]) -> list[Any]:
        self.spend((len(self.pending) - start) // 8)
        taken = [each for each in self.pending[start:] if isinstance(each, kinds)]
        self.pending[start:] = [
            each for each in self.pending[start:] if not isinstance(each, kinds)
        ]
        return taken

    def keep_pending(self, leaves: Iterable[Leave]) -> None:
        for leave in leaves:
            mark = leave.mark
            self._postpone(leave)
            leave.mark = mark

    def rejoin(self, earlier: Sequence[Leave], leave: Leave | None) -> None:
        """Goes on where the `earlier` exits arrive. What followed them only may have happened."""
        if not earlier:
            if leave:
                raise leave
            return
        self.blur(min(each.mark for each in earlier))
        if leave:
            self._postpone(leave)

    def blur(self, mark: int) -> None:
        """Makes unknown whatever has changed since the journal had this length."""
        self.spend(max(len(self.journal) - mark, 0) // 4)
        for target, name, old in self.journal[mark:]:
            if name == _CONTENTS:
                self.spoil(target)
            elif not same(old, now := target.get(name, UNBOUND)) and old is not UNBOUND:
                self.store(target, name, join([old, now]))

    def undo(self, mark: int) -> dict[tuple[int, str], tuple[Any, PyValue]]:
        """Takes back the writes since `mark`, and returns the last value of each."""
        written: dict[tuple[int, str], tuple[Any, PyValue]] = {}
        while len(self.journal) > mark:
            target, name, old = self.journal.pop()
            if name != _CONTENTS:
                written.setdefault((id(target), name), (target, target.get(name, UNBOUND)))
                _put(target, name, old)
                continue
            written.setdefault((id(target), name), (target, target.copy()))
            target.clear()
            (target.extend if isinstance(target, list) else target.update)(old)
        return written

    def _merge(self, arms: list[dict[tuple[int, str], tuple[Any, PyValue]]]) -> None:
        targets = {key: target for arm in arms for key, (target, _) in arm.items()}
        self.spend(len(targets) // 4)
        for key, target in targets.items():
            name = key[1]
            before = target if name == _CONTENTS else target.get(name, UNBOUND)
            values = [arm[key][1] if key in arm else before for arm in arms]
            if name == _CONTENTS:
                self.spoil(target, *values)
            else:
                self.store(target, name, join(values))


def _put(names: Namespace, name: str, value: PyValue) -> None:
    if value is UNBOUND:
        names.pop(name, None)
    else:
        names[name] = value


def attempt(action: Callable[[], object]) -> Leave | None:
    """Runs the action, and returns how it left early, if it did."""
    try:
        action()
    except Leave as leave:
        return leave
    return None
