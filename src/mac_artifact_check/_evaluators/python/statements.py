"""Evaluates statements."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from mac_artifact_check._evaluators.python import bounds, handlers, imports, names
from mac_artifact_check._evaluators.python.functions import define_function
from mac_artifact_check._evaluators.python.objects import define_class
from mac_artifact_check._evaluators.python.operations import (
    compare,
    iterate,
    operate,
    sure_item,
    truth,
)
from mac_artifact_check._evaluators.python.state import (
    Arm,
    Broke,
    Continued,
    Returned,
    RunState,
    attempt,
)
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    Perhaps,
    PyValue,
    Scope,
    is_sequence,
)


def _assign(state: RunState, node: ast.Assign | ast.AnnAssign, scope: Scope) -> None:
    if node.value:
        value = state.evaluate(node.value, scope)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            names.assign(state, target, value, scope)


def _augment(state: RunState, node: ast.AugAssign, scope: Scope) -> None:
    old, operand = state.evaluate(node.target, scope), state.evaluate(node.value, scope)
    if isinstance(old, list) and isinstance(node.op, ast.Add):
        state.call(state.attribute(old, "extend"), operand)
    else:
        names.assign(state, node.target, operate(state, node.op, old, operand), scope)


def _delete(state: RunState, node: ast.Delete, scope: Scope) -> None:
    """A deleted variable keeps its value: an earlier branch may still need it."""
    for target in node.targets:
        if not isinstance(target, ast.Name | ast.Tuple):
            names.assign(state, target, UNBOUND, scope)


def _branch(state: RunState, holds: bool | None, then: Arm, otherwise: Arm) -> None:
    if holds is None:
        state.fork(then, otherwise)
    else:
        (then if holds else otherwise)()


def _if(state: RunState, node: ast.If, scope: Scope) -> None:
    then, otherwise = (partial(state.execute, part, scope) for part in (node.body, node.orelse))
    _branch(state, truth(state, state.evaluate(node.test, scope)), then, otherwise)


def _assert(state: RunState, node: ast.Assert, scope: Scope) -> None:
    if (holds := truth(state, state.evaluate(node.test, scope))) is False:
        raise state.error(AssertionError)
    if holds is None:
        state.may_raise(AssertionError)


def _loop(state: RunState, node: ast.For | ast.While, scope: Scope, items: Iterable[Any]) -> None:
    def turn(item: PyValue) -> None:
        if isinstance(node, ast.For):
            names.assign(state, node.target, item, scope)
        first = len(state.pending)
        leave = attempt(lambda: state.execute(node.body, scope))
        earlier = state.take_pending(first, Continued)
        state.rejoin(earlier, None if isinstance(leave, Continued) else leave)

    def turns() -> None:
        for item in items:
            if isinstance(item, Perhaps):
                state.perhaps(partial(turn, sure_item(item)))
            else:
                turn(item)

    start = len(state.pending)
    leave = attempt(turns)
    breaks = state.take_pending(start, Broke)
    if isinstance(leave, Broke):
        leave = None
    elif not leave:
        leave = attempt(lambda: state.execute(node.orelse, scope))
    state.rejoin(breaks, leave)


def _while_turns(state: RunState, node: ast.While, scope: Scope) -> Iterator[PyValue]:
    start = len(state.pending)
    for _ in range(bounds.TURNS):
        holds = truth(state, state.evaluate(node.test, scope))
        if holds is False:
            return
        if holds is None or any(isinstance(p, Broke | Returned) for p in state.pending[start:]):
            yield Perhaps(None)
            return
        yield None
    raise bounds.PastBoundError


def _match(state: RunState, node: ast.Match, scope: Scope) -> None:
    subject = state.evaluate(node.subject, scope)

    def cases(index: int) -> None:
        if index < len(node.cases):
            case = node.cases[index]
            holds = _matches(state, case.pattern, subject, scope)
            if case.guard and holds is not False:
                guard = truth(state, state.evaluate(case.guard, scope))
                holds = holds if guard else guard
            _branch(
                state, holds, partial(state.execute, case.body, scope), partial(cases, index + 1)
            )

    cases(0)


def _matches(state: RunState, pattern: ast.pattern, value: PyValue, scope: Scope) -> bool | None:
    match pattern:
        case ast.MatchValue(wanted):
            return truth(state, compare(state, ast.Eq(), value, state.evaluate(wanted, scope)))
        case ast.MatchAs(inner, name):
            names.bind(state, name or "_", value, scope)
            return _matches(state, inner, value, scope) if inner else True
        case ast.MatchOr(options):
            answers = [_matches(state, each, value, scope) for each in options]
            return True if True in answers else None if None in answers else False
        case ast.MatchSequence(parts) if is_sequence(value) and len(parts) == len(value):
            answers = [_matches(state, *each, scope) for each in zip(parts, value, strict=True)]
            return False if False in answers else None if None in answers else True
    forget_names(state, pattern, scope)
    return None


def forget_names(state: RunState, node: ast.AST, scope: Scope) -> None:
    """Gives an unknown value to every name that a statement which is not followed may bind."""
    for each in ast.walk(node):
        state.spend()
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
            names.bind(state, each.id, UNKNOWN, scope)
        elif isinstance(name := getattr(each, "name", None) or getattr(each, "rest", None), str):
            names.bind(state, name, UNKNOWN, scope)


def _declare(state: RunState, node: ast.Global | ast.Nonlocal, scope: Scope) -> None:
    for name in node.names:
        outer = scope.outer if isinstance(node, ast.Nonlocal) else None
        while outer and name not in outer.names:
            outer = outer.outer
        scope.elsewhere[name] = outer.names if outer else scope.module.names


def _define(state: RunState, node: ast.FunctionDef | ast.ClassDef, scope: Scope) -> None:
    if isinstance(node, ast.ClassDef):
        names.bind(state, node.name, define_class(state, node, scope), scope)
    elif not any(
        getattr(each, "attr", "") in ("setter", "deleter") for each in node.decorator_list
    ):
        names.bind(state, node.name, define_function(state, node, scope), scope)


def _return(state: RunState, node: ast.Return, scope: Scope) -> None:
    raise Returned(state.evaluate(node.value, scope) if node.value else None)


def _jump(state: RunState, node: ast.Break | ast.Continue, scope: Scope) -> None:
    raise Broke if isinstance(node, ast.Break) else Continued


STATEMENTS: dict[type[ast.stmt], Callable[[RunState, Any, Scope], Any]] = {
    ast.Expr: lambda state, node, scope: state.evaluate(node.value, scope),
    ast.Pass: lambda state, node, scope: None,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.If: _if,
    ast.Assert: _assert,
    ast.Match: _match,
    ast.Return: _return,
    ast.For: lambda state, node, scope: _loop(
        state, node, scope, iterate(state, state.evaluate(node.iter, scope))
    ),
    ast.While: lambda state, node, scope: _loop(
        state, node, scope, _while_turns(state, node, scope)
    ),
    ast.Raise: handlers.raise_statement,
    ast.With: handlers.with_statement,
    ast.Import: imports.import_statement,
    ast.ImportFrom: imports.from_statement,
    **dict.fromkeys((ast.Try, ast.TryStar), handlers.try_statement),
    **dict.fromkeys((ast.Assign, ast.AnnAssign), _assign),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _declare),
    **dict.fromkeys((ast.Break, ast.Continue), _jump),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), _define),
}
