"""Defines and calls the code's own functions."""

import ast
from collections.abc import Sequence

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.state import Raised, Returned, RunState, attempt
from mac_artifact_check._evaluators.python.values import (
    UNKNOWN,
    Namespace,
    PyFunction,
    PyIterator,
    PyValue,
    Scope,
    join,
)

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_KINDS = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
}
_TRANSPARENT = {"cache", "lru_cache", "wraps", "contextmanager", "final", "override"}


def define_function(state: RunState, node: FunctionNode, scope: Scope) -> PyFunction:
    """Decorators are known by name and never evaluated, which keeps an import cheap."""
    parameters = node.args
    positional = [*parameters.posonlyargs, *parameters.args]
    with_defaults = [
        *zip(reversed(positional), reversed(parameters.defaults), strict=False),
        *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
    ]
    defaults = {each.arg: state.evaluate(value, scope) for each, value in with_defaults if value}
    function = PyFunction(node, scope, defaults)
    for decorator in getattr(node, "decorator_list", ()):
        name = last_name(decorator.func if isinstance(decorator, ast.Call) else decorator)
        function.kind = _KINDS.get(name, function.kind)
        function.wrapped |= name not in _KINDS and name not in _TRANSPARENT
    return function


def last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def call_function(
    state: RunState, function: PyFunction, arguments: Sequence[PyValue], keywords: Namespace
) -> PyValue:
    if len(state.lines) >= bounds.DEPTH:
        raise bounds.PastBoundError
    defined_in = function.scope
    outer = defined_in.outer if defined_in.is_class else defined_in
    scope = Scope(defined_in.module, _parameters(function, arguments, keywords), outer)
    scope.owner, scope.branches = function.owner, state.branches
    scope.receiver = arguments[0] if arguments else UNKNOWN
    state.lines.append((scope.module.file, function.node.lineno))
    try:
        if function.wrapped or isinstance(function.node, ast.AsyncFunctionDef):
            return state.perhaps(lambda: _run(state, function.node, scope))
        return _run(state, function.node, scope)
    finally:
        state.lines.pop()


def _parameters(function: PyFunction, arguments: Sequence[PyValue], given: Namespace) -> Namespace:
    """A parameter with neither an argument nor a default is unknown."""
    parameters = function.node.args
    positional = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
    named = dict.fromkeys([*positional, *(each.arg for each in parameters.kwonlyargs)], UNKNOWN)
    values = named | function.defaults | dict(zip(positional, arguments, strict=False))
    values |= {name: value for name, value in given.items() if name in named}
    if parameters.vararg:
        values[parameters.vararg.arg] = tuple(arguments[len(positional) :])
    if parameters.kwarg:
        values[parameters.kwarg.arg] = {n: value for n, value in given.items() if n not in named}
    return values


def _run(state: RunState, node: FunctionNode, scope: Scope) -> PyValue:
    if isinstance(node, ast.Lambda):
        return state.evaluate(node.body, scope)
    start = len(state.pending)
    leave = attempt(lambda: state.execute(node.body, scope))
    earlier = state.take_pending(start, Returned)
    raised = leave if isinstance(leave, Raised) else None
    if scope.yielded or _is_generator(node):
        state.rejoin(earlier, None)
        clauses = [clause for each in node.body for clause in getattr(each, "handlers", ())]
        catches = tuple(caught_class(state, each, scope) for each in clauses if swallows(each))
        return PyIterator(scope.yielded, None if earlier else raised, catches)
    state.rejoin(earlier, raised)
    last = [] if raised else [leave.value if isinstance(leave, Returned) else None]
    return join([*(each.value for each in earlier), *last])


def swallows(clause: ast.ExceptHandler) -> bool:
    return not isinstance(clause.body[-1], ast.Raise)


def caught_class(state: RunState, clause: ast.ExceptHandler, scope: Scope) -> PyValue:
    try:
        return state.evaluate(clause.type, scope) if clause.type else BaseException
    except Raised:  # such as WindowsError, which Python looks up only once something is raised
        return ()


def _is_generator(node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Looks at statements only: a generator that yields nothing here has a bare `yield` line."""
    if (known := getattr(node, "is_generator", None)) is None:
        known, pending = False, list[ast.AST](node.body)
        while pending and not known:
            each = pending.pop()
            known = isinstance(getattr(each, "value", None), ast.Yield | ast.YieldFrom)
            if not isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                    pending += getattr(each, part, ())
        node.is_generator = known  # type: ignore[union-attr]
    return bool(known)
