"""Evaluates expressions."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from mac_artifact_check._evaluators.python import names
from mac_artifact_check._evaluators.python.functions import define_function
from mac_artifact_check._evaluators.python.operations import (
    as_list,
    bounded,
    compare,
    is_plain,
    iterate,
    operate,
    over_options,
    really,
    subscript,
    sure_item,
    truth,
)
from mac_artifact_check._evaluators.python.state import Raised, RunState
from mac_artifact_check._evaluators.python.stdlib.text import format_value
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    Opaque,
    Perhaps,
    PyIterator,
    PyObject,
    PyValue,
    Scope,
    join,
)

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def _constant(state: RunState, node: ast.Constant, scope: Scope) -> PyValue:
    return UNKNOWN if node.value is ... else bounded(node.value)


def _attribute(state: RunState, node: ast.Attribute, scope: Scope) -> PyValue:
    owner = state.evaluate(node.value, scope)
    if (found := state.attribute(owner, node.attr)) is not UNBOUND:
        return found
    if owner is None or (isinstance(owner, PyObject) and owner.kind == "CDLL"):
        raise state.error(AttributeError)
    state.may_raise(AttributeError)
    return UNKNOWN


def _items(state: RunState, nodes: Sequence[ast.expr], scope: Scope) -> list[PyValue]:
    items: list[PyValue] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            items += iterate(state, state.evaluate(node.value, scope))
        else:
            items.append(state.evaluate(node, scope))
    return items


def _display(state: RunState, node: ast.List | ast.Tuple | ast.Set, scope: Scope) -> PyValue:
    items = as_list(_items(state, node.elts, scope))
    if isinstance(items, Opaque) or isinstance(node, ast.List):
        return items
    return tuple(items) if isinstance(node, ast.Tuple) else really(state, set, items)


def _dict(state: RunState, node: ast.Dict, scope: Scope) -> PyValue:
    pairs: list[PyValue] = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            pairs.append((state.evaluate(key, scope), state.evaluate(value, scope)))
        else:
            other = state.evaluate(value, scope)
            pairs += other.items() if isinstance(other, dict) else [Perhaps(UNKNOWN)]
    return state.call(Opaque("builtins.dict"), as_list(pairs))


def _call(state: RunState, node: ast.Call, scope: Scope) -> PyValue:
    function = state.evaluate(node.func, scope)
    if isinstance(function, Opaque):
        if function.name == "builtins.super" and scope.owner:
            return PyObject("super", {"class": scope.owner, "self": scope.receiver})
        if function.name in (
            "builtins.globals",
            "builtins.exec",
            "builtins.vars",
            "builtins.locals",
        ):
            scope.module.partial = True
    arguments = _items(state, node.args, scope)
    keywords, exact = {}, not any(isinstance(each, Perhaps) for each in arguments)
    for keyword in node.keywords:
        value = state.evaluate(keyword.value, scope)
        if keyword.arg:
            keywords[keyword.arg] = value
        elif isinstance(value, dict) and all(isinstance(key, str) for key in value):
            keywords.update(value)
        else:
            exact = False
    if exact:
        return state.call(function, *arguments, **keywords)
    # Any parameter may have been given, so this call is only one of those that may be meant.
    return state.perhaps(lambda: state.call(function, *map(sure_item, arguments), **keywords))


def _boolean(state: RunState, node: ast.BoolOp, scope: Scope, start: int = 0) -> PyValue:
    stops_at = isinstance(node.op, ast.Or)
    for index in range(start, len(node.values) - 1):
        value = state.evaluate(node.values[index], scope)
        if (holds := truth(state, value)) is None:
            return _undecided_boolean(state, node, scope, index + 1, value)
        if holds is stops_at:
            return value
    return state.evaluate(node.values[-1], scope)


def _undecided_boolean(
    state: RunState, node: ast.BoolOp, scope: Scope, rest: int, first: PyValue
) -> PyValue:
    last = state.fork(lambda: _boolean(state, node, scope, rest), lambda: UNBOUND)
    # `unknown and False` is false either way, and `unknown or True` is true.
    return last if last is isinstance(node.op, ast.Or) else join([first, last])


def _unary(state: RunState, node: ast.UnaryOp, scope: Scope) -> PyValue:
    value = state.evaluate(node.operand, scope)
    if isinstance(node.op, ast.Not):
        return UNKNOWN if (holds := truth(state, value)) is None else not holds
    return operate(state, node.op, value)


def _compare(state: RunState, node: ast.Compare, scope: Scope) -> PyValue:
    left, result = state.evaluate(node.left, scope), True
    for operation, operand in zip(node.ops, node.comparators, strict=True):
        right = state.evaluate(operand, scope)
        if (holds := compare(state, operation, left, right)) is False:
            return False
        left, result = right, result and holds is True
    return result or UNKNOWN


def _conditional(state: RunState, node: ast.IfExp, scope: Scope) -> PyValue:
    holds = truth(state, state.evaluate(node.test, scope))
    if holds is not None:
        return state.evaluate(node.body if holds else node.orelse, scope)
    return state.fork(
        lambda: state.evaluate(node.body, scope), lambda: state.evaluate(node.orelse, scope)
    )


def _formatted(state: RunState, node: ast.FormattedValue, scope: Scope) -> PyValue:
    value = state.evaluate(node.value, scope)
    spec = state.evaluate(node.format_spec, scope) if node.format_spec else ""
    if node.conversion not in (-1, ord("s")):
        value = really(state, repr, value)
    return over_options(lambda each: really(state, format_value, each, spec), value)


def _joined(state: RunState, node: ast.JoinedStr, scope: Scope) -> PyValue:
    parts = _items(state, node.values, scope)
    return over_options(lambda *each: really(state, lambda *texts: "".join(texts), *each), *parts)


def _slice(state: RunState, node: ast.Slice, scope: Scope) -> PyValue:
    parts = [each and state.evaluate(each, scope) for each in (node.lower, node.upper, node.step)]
    return slice(*parts) if is_plain(state, *parts) else UNKNOWN


def _comprehension(state: RunState, node: Comprehension, scope: Scope) -> PyValue:
    inner = Scope(scope.module, {}, scope, owner=scope.owner, receiver=scope.receiver)
    element = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
    items: list[PyValue] = []

    def expand(depth: int, sure: bool) -> None:
        if depth == len(node.generators):
            value = state.evaluate(element, inner)
            items.append(value if sure else Perhaps(value))
            return
        clause = node.generators[depth]
        for item in iterate(state, state.evaluate(clause.iter, inner)):
            names.assign(state, clause.target, sure_item(item), inner)
            tests = []
            for test in clause.ifs:
                tests.append(truth(state, state.evaluate(test, inner)))
                if tests[-1] is False:
                    break
            else:
                if None in tests or isinstance(item, Perhaps):
                    state.perhaps(lambda: expand(depth + 1, False))
                else:
                    expand(depth + 1, sure)

    try:
        expand(0, True)
    except Raised as raised:
        if isinstance(node, ast.GeneratorExp):
            return PyIterator(items, raised)
        raise
    if isinstance(node, ast.GeneratorExp):
        return PyIterator(items)
    kind = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}[type(node)]
    return state.call(Opaque(f"builtins.{kind}"), as_list(items))


def _named(state: RunState, node: ast.NamedExpr, scope: Scope) -> PyValue:
    names.assign(state, node.target, value := state.evaluate(node.value, scope), scope)
    return value


def _yield(state: RunState, node: ast.Yield | ast.YieldFrom, scope: Scope) -> PyValue:
    value = state.evaluate(node.value, scope) if node.value else None
    items = list(iterate(state, value)) if isinstance(node, ast.YieldFrom) else [value]
    sure = state.branches == scope.branches and all(isinstance(p, Raised) for p in state.pending)
    scope.yielded += items if sure else map(Perhaps, items)
    return UNKNOWN


EXPRESSIONS: dict[type[ast.expr], Callable[[RunState, Any, Scope], PyValue]] = {
    ast.Constant: _constant,
    ast.Name: lambda state, node, scope: names.read(state, node.id, scope),
    ast.Attribute: _attribute,
    ast.Subscript: lambda state, node, scope: subscript(
        state, state.evaluate(node.value, scope), state.evaluate(node.slice, scope)
    ),
    ast.BinOp: lambda state, node, scope: operate(
        state, node.op, state.evaluate(node.left, scope), state.evaluate(node.right, scope)
    ),
    ast.Dict: _dict,
    ast.Call: _call,
    ast.BoolOp: _boolean,
    ast.UnaryOp: _unary,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.FormattedValue: _formatted,
    ast.JoinedStr: _joined,
    ast.Slice: _slice,
    ast.NamedExpr: _named,
    ast.Lambda: define_function,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _display),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
}
