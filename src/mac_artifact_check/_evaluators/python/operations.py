"""Truth, iteration, operators and subscripts. Real Python does the work, on small plain values."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.values import (
    RECORDS,
    SCALARS,
    UNBOUND,
    UNKNOWN,
    NotModelledError,
    Opaque,
    Perhaps,
    PyClass,
    PyIterator,
    PyObject,
    PyValue,
    derived,
    is_sequence,
)

_CONTAINERS = (list, tuple, set, frozenset, dict, range)
_LARGEST_NUMBER = 1 << 128
_WIDE_FIELD = re.compile(r"%(?:\([^)]*\))?[-+ #.\d]*(?:\*|\d{3})|%\([^)]*\(")
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def is_plain(state: RunState, *values: PyValue) -> bool:
    """Says whether the values are wholly known, and small enough for Python to work on."""
    room, pending = 4 * bounds.STRING_LENGTH, list(values)
    while pending and room > 0:
        value = state.current(pending.pop())
        if isinstance(value, str | bytes | PurePosixPath):
            room -= len(value if isinstance(value, bytes) else str(value))
        elif isinstance(value, _CONTAINERS) and not isinstance(value, RECORDS):
            room -= 16 * len(value) + 16
            if room > 0:
                pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif not isinstance(value, (*SCALARS, slice)):
            room = -1
        elif isinstance(value, int) and abs(value) > _LARGEST_NUMBER:
            return False
        state.spend(room // 16 % 8 == 0)
    return room > 0


def bounded(value: PyValue) -> PyValue:
    """Returns the value, or an unknown one if it is too large to keep."""
    if isinstance(value, str | bytes | PurePosixPath):
        size = len(str(value) if isinstance(value, PurePosixPath) else value)
        return value if size <= bounds.STRING_LENGTH else UNKNOWN
    if isinstance(value, _CONTAINERS):
        return UNKNOWN if len(value) > bounds.ITEMS else value
    return UNKNOWN if isinstance(value, complex) else value


def really(state: RunState, function: Callable[..., Any], *values: PyValue, **named: Any) -> Any:
    """Calls a harmless real function, if all that it is given is plain."""
    if not is_plain(state, *values, *named.values()):
        return derived(*values)
    try:
        return bounded(function(*values, **named))
    except (KeyError, IndexError) as error:
        raise state.error(type(error)) from None
    except ValueError:
        raise state.error(ValueError) from None
    except (TypeError, ArithmeticError, AttributeError, LookupError, NotModelledError):
        return UNKNOWN


def truth(state: RunState, value: PyValue) -> bool | None:
    value = state.current(value)
    if isinstance(value, Opaque):
        return None
    if isinstance(value, PyObject) and isinstance(value.kind, PyClass):
        special = (state.attribute(value, name) for name in ("__bool__", "__len__"))
        return True if all(each is UNBOUND for each in special) else None
    return bool(value)


def iterate(state: RunState, value: PyValue) -> Iterator[PyValue]:
    """Yields the items. Those that only may be there come as `Perhaps`."""
    value = state.current(value)
    if isinstance(value, PyIterator):
        yield from _consume(state, value)
        return
    if isinstance(value, set | frozenset) and is_plain(state, value):
        value = sorted(value, key=repr)  # the real order changes from one process to the next
    if isinstance(value, Opaque):
        items = [*map(Perhaps, value.items), Perhaps(derived(value))]
    elif (is_sequence(value) or isinstance(value, dict | str)) and len(value) <= bounds.ITEMS:
        items = list(value)
    else:
        items = [Perhaps(UNKNOWN)]
    for item in items:
        state.spend()
        yield item


def _consume(state: RunState, iterator: PyIterator) -> Iterator[PyValue]:
    while not isinstance(items := state.current(iterator.items), Opaque) and items:
        state.about_to_change(items)
        yield items.pop(0)
    if isinstance(items, Opaque):
        yield Perhaps(UNKNOWN)
    elif iterator.ending:
        raise iterator.ending


def collect(state: RunState, value: PyValue) -> PyValue:
    """Returns the items as a list, or as an opaque value if some are not sure."""
    return as_list(list(iterate(state, value)))


def as_list(items: list[PyValue]) -> PyValue:
    if len(items) <= bounds.ITEMS and not any(isinstance(item, Perhaps) for item in items):
        return items
    known = [sure_item(item) for item in items[: 4 * bounds.OPTIONS]]
    return derived(*known)._replace(items=tuple(each for each in known if each is not UNKNOWN))


def sure_item(item: PyValue) -> PyValue:
    while isinstance(item, Perhaps):
        item = item.item
    return item


def operate(state: RunState, operation: ast.AST, *values: PyValue) -> PyValue:
    left, right = values[0], values[-1]
    if isinstance(operation, ast.Add) and any(map(is_sequence, values)):
        items = as_list([*iterate(state, left), *iterate(state, right)])
        return tuple(items) if type(left) is tuple and isinstance(items, list) else items
    if type(operation) not in _OPERATORS or _would_be_huge(operation, left, right):
        return UNKNOWN
    return over_options(lambda *each: really(state, _OPERATORS[type(operation)], *each), *values)


def over_options(function: Callable[..., PyValue], *values: PyValue) -> PyValue:
    """Applies a pure function, and to each known option where one argument has several."""
    result = function(*values)
    unknown = [index for index, value in enumerate(values) if isinstance(value, Opaque)]
    if len(unknown) != 1 or not isinstance(result, Opaque):
        return result
    (index,) = unknown
    texts = [each for each in values[index].options if isinstance(each, str | PurePosixPath)]
    if not any(
        isinstance(value, int | tuple | dict) for value in values if value is not values[index]
    ):
        options = (function(*values[:index], each, *values[index + 1 :]) for each in texts)
        return result._replace(options=tuple(options))
    return result


def _would_be_huge(operation: ast.AST, left: PyValue, right: PyValue) -> bool:
    if isinstance(operation, ast.Pow | ast.LShift):
        return not isinstance(right, int) or right > 128
    if isinstance(operation, ast.Mult):
        sizes = [
            each if isinstance(each, int) else len(each)
            for each in (left, right)
            if isinstance(each, int | str | bytes | list | tuple)
        ]
        repeats = len(sizes) == 2 and not (isinstance(left, int) and isinstance(right, int))
        return repeats and sizes[0] * sizes[1] > bounds.STRING_LENGTH
    if isinstance(operation, ast.Mod) and isinstance(left, str | bytes | Opaque):
        return not isinstance(left, str) or left.count("%") > 32 or bool(_WIDE_FIELD.search(left))
    return False


def compare(state: RunState, operation: ast.cmpop, left: PyValue, right: PyValue) -> PyValue:
    if isinstance(operation, ast.Is | ast.IsNot):
        result = _identical(left, right)
    elif isinstance(operation, ast.In | ast.NotIn):
        result = _contains(state, right, left)
    elif isinstance(operation, ast.Eq | ast.NotEq):
        result = _equal(state, left, right)
    else:
        return really(state, _OPERATORS[type(operation)], left, right)
    negated = isinstance(operation, ast.IsNot | ast.NotIn | ast.NotEq)
    return result != negated if isinstance(result, bool) else UNKNOWN


def _identical(left: PyValue, right: PyValue) -> PyValue:
    if isinstance(left, RECORDS) or isinstance(right, RECORDS):
        return UNKNOWN
    return left == right if isinstance(left, str) and isinstance(right, str) else left is right


def _equal(state: RunState, left: PyValue, right: PyValue) -> PyValue:
    if left is None or right is None or (left is right and not isinstance(left, Opaque)):
        return _identical(left, right)
    return really(state, operator.eq, left, right)


def _contains(state: RunState, container: PyValue, item: PyValue) -> PyValue:
    if isinstance(container, dict):
        return really(state, container.__contains__, item)
    if is_sequence(container):
        state.spend(len(container) // 4)
        answers = [_equal(state, item, each) for each in container[: bounds.ITEMS]]
        if any(answer is True for answer in answers):
            return True
        return False if all(answer is False for answer in answers) else UNKNOWN
    return really(state, operator.contains, container, item)


def subscript(state: RunState, container: PyValue, key: PyValue) -> PyValue:
    if isinstance(container, PyObject):
        return state.call(state.attribute(container, "__getitem__"), key)
    if not (is_sequence(container) or isinstance(container, dict | str | bytes)):
        return derived(container)
    if not is_plain(state, key):
        state.may_raise(KeyError)
        return UNKNOWN
    try:
        return container[key]
    except (KeyError, IndexError) as error:
        raise state.error(type(error)) from None
    except (TypeError, ValueError):
        return UNKNOWN
