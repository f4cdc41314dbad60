"""Evaluates `try`, `raise` and `with`."""

import ast
from collections.abc import Callable
from functools import partial

from mac_artifact_check._evaluators.python import names
from mac_artifact_check._evaluators.python.functions import caught_class, swallows
from mac_artifact_check._evaluators.python.objects import ancestors
from mac_artifact_check._evaluators.python.operations import truth
from mac_artifact_check._evaluators.python.state import Arm, Leave, Raised, RunState, attempt
from mac_artifact_check._evaluators.python.stdlib.core import enter_context
from mac_artifact_check._evaluators.python.values import (
    UNKNOWN,
    Opaque,
    PyClass,
    PyIterator,
    PyObject,
    PyValue,
    Scope,
    is_sequence,
    same,
)

Handler = tuple[PyValue, Callable[[Raised], None]]  # what it catches, and what it then does


def raise_statement(state: RunState, node: ast.Raise, scope: Scope) -> None:
    if not node.exc:
        last = state.handling[-1] if state.handling else state.error(RuntimeError)
        raise Raised(last.value, last.chain)
    value = state.evaluate(node.exc, scope)
    raise Raised(value if isinstance(value, PyObject) else PyObject(value), state.chain)


def _catches(state: RunState, caught: PyValue, raised: Raised) -> bool | None:
    """Says whether a handler for this class catches the exception, or None if it may."""
    if raised.fatal:
        return False
    if is_sequence(caught):
        answers = [_catches(state, each, raised) for each in caught]
        return True if True in answers else None if None in answers else False
    kinds = list(ancestors(state, raised.value.kind))
    if caught is BaseException or any(same(kind, caught) for kind in kinds):
        return True
    real = [kind for kind in kinds if isinstance(kind, type)]
    if isinstance(caught, type) and any(issubclass(kind, caught) for kind in real):
        return True
    if not any(isinstance(kind, Opaque) for kind in kinds):
        return None if isinstance(caught, Opaque) and not caught.package else False
    if caught is Exception:
        return True
    # Unknown code is not thought to fail an import: `except ImportError` would hide too much.
    return False if caught in (ImportError, ModuleNotFoundError) and not raised.chain else None


def _guarded(
    state: RunState, body: Arm, handlers: list[Handler], otherwise: Arm, *, is_guard: bool
) -> None:
    """Runs the body, then every handler that its sure or possible exceptions lead to."""
    start = len(state.pending)
    state.guards.append(is_guard)
    try:
        leave = attempt(body)
    finally:
        state.guards.pop()
    possible: list[Raised] = state.take_pending(start, Raised)
    reached: dict[int, Raised] = {}
    sure = isinstance(leave, Raised) and _route(state, leave, handlers, reached)
    before = dict(reached)
    state.keep_pending([each for each in possible if not _route(state, each, handlers, reached)])
    first_mark = min((each.mark for each in possible), default=len(state.journal))

    def handle(index: int) -> None:
        if index not in before:
            state.blur(first_mark)
        handlers[index][1](reached[index])

    arms: list[Arm] = [partial(handle, index) for index in reached]
    if not sure:
        arms.insert(0, partial(_go_on, leave, otherwise))
    if len(arms) == 1:
        arms[0]()
    else:
        state.fork(*arms)


def _go_on(leave: Leave | None, otherwise: Arm) -> None:
    if leave:
        raise leave
    otherwise()


def _route(
    state: RunState, raised: Raised, handlers: list[Handler], reached: dict[int, Raised]
) -> bool:
    """Adds the handlers that the exception may reach, and says whether one surely catches it."""
    for index, (caught, _) in enumerate(handlers):
        if (answer := _catches(state, caught, raised)) is not False:
            reached.setdefault(index, raised)
        if answer:
            return True
    return False


def try_statement(state: RunState, node: ast.Try, scope: Scope) -> None:
    def handle(clause: ast.ExceptHandler, raised: Raised) -> None:
        if clause.name:
            names.bind(state, clause.name, raised.value, scope)
        state.handling.append(raised)
        try:
            state.execute(clause.body, scope)
        finally:
            state.handling.pop()

    handlers: list[Handler] = [
        (caught_class(state, each, scope), partial(handle, each)) for each in node.handlers
    ]
    body, otherwise = (partial(state.execute, part, scope) for part in (node.body, node.orelse))
    is_guard = any(map(swallows, node.handlers))
    leave = attempt(lambda: _guarded(state, body, handlers, otherwise, is_guard=is_guard))
    state.execute(node.finalbody, scope)
    if leave:
        raise leave


def with_statement(state: RunState, node: ast.With, scope: Scope) -> None:
    handlers: list[Handler] = []
    for item in node.items:
        manager = state.evaluate(item.context_expr, scope)
        if (caught := _suppressed_by(state, manager)) is not None:
            handlers.append((caught, lambda raised: None))
        entered = enter_context(state, manager)
        if item.optional_vars:
            names.assign(state, item.optional_vars, entered, scope)
    body = partial(state.execute, node.body, scope)
    if handlers:
        _guarded(state, body, handlers, lambda: None, is_guard=True)
    else:
        body()


def _suppressed_by(state: RunState, manager: PyValue) -> PyValue:
    """Returns the classes of exception that a context manager may swallow, or None."""
    if isinstance(manager, PyIterator):
        return manager.catches or None
    if isinstance(manager, Opaque) and manager.package:
        return UNKNOWN  # another distribution's, such as one for optional imports
    if not isinstance(manager, PyObject):
        return None
    if isinstance(manager.kind, PyClass):
        result = state.call(state.attribute(manager, "__exit__"), UNKNOWN, UNKNOWN, UNKNOWN)
        return None if truth(state, result) is False else UNKNOWN
    return manager.names.get("suppresses")
