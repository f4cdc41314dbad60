"""Built-in functions, context managers and `functools`."""

from functools import partial
from pathlib import PurePosixPath
from typing import Any

from mac_artifact_check._evaluators.python.names import set_attribute
from mac_artifact_check._evaluators.python.operations import (
    as_list,
    collect,
    is_plain,
    iterate,
    over_options,
    really,
    sure_item,
    truth,
)
from mac_artifact_check._evaluators.python.state import Raised, RunState
from mac_artifact_check._evaluators.python.stdlib.table import define, is_modelled
from mac_artifact_check._evaluators.python.values import (
    RECORDS,
    SCALARS,
    UNBOUND,
    UNKNOWN,
    Applied,
    Opaque,
    Perhaps,
    PyClass,
    PyIterator,
    PyModule,
    PyObject,
    PyValue,
    is_sequence,
    join,
)

_TYPES: dict[str, type] = {
    **{f"builtins.{t.__name__}": t for t in (str, bytes, int, bool, float, list, tuple, dict, set)},
    **dict.fromkeys(("pathlib.Path", "pathlib.PurePath", "os.PathLike"), PurePosixPath),
}


def enter_context(state: RunState, manager: PyValue) -> PyValue:
    if isinstance(manager, PyIterator):
        return _next(state, manager)
    if isinstance(manager, PyObject) and isinstance(manager.kind, PyClass):
        return state.call(state.attribute(manager, "__enter__"))
    return manager


def _next(state: RunState, iterator: PyValue, default: PyValue = UNBOUND) -> PyValue:
    possible = []
    for item in iterate(state, iterator):
        possible.append(sure_item(item))
        if not isinstance(item, Perhaps):
            return join(possible)
    if possible:
        return join([*possible, UNKNOWN])
    if default is UNBOUND:
        raise state.error(StopIteration)
    return default


def _getattr(state: RunState, owner: PyValue, name: str, default: PyValue = UNBOUND) -> PyValue:
    if not isinstance(name, str):
        return UNKNOWN
    if (found := state.attribute(owner, name)) is not UNBOUND:
        return found
    if default is UNBOUND and isinstance(owner, PyObject) and owner.kind == "CDLL":
        raise state.error(AttributeError)
    return UNKNOWN if default is UNBOUND else default


def _hasattr(state: RunState, owner: PyValue, name: str) -> PyValue:
    if not isinstance(name, str):
        return UNKNOWN
    if isinstance(owner, str | bytes | int | list | dict):
        return hasattr(owner, name)
    found = state.attribute(owner, name)
    if isinstance(found, Applied) and isinstance(found.function, Opaque):
        found = found.function
    if isinstance(found, Opaque):
        return is_modelled(found.name) or UNKNOWN
    return found is not UNBOUND


def _setattr(state: RunState, owner: PyValue, name: PyValue, value: PyValue) -> None:
    if isinstance(owner, Opaque) and not owner.name:
        state.imports_altered = True  # it may be a module, taken from `sys.modules`
    elif isinstance(name, str):
        set_attribute(state, owner, name, value)
    elif isinstance(owner, PyModule):
        owner.partial = True


def _isinstance(state: RunState, value: PyValue, kinds: PyValue) -> PyValue:
    if isinstance(value, RECORDS) or not isinstance(value, (*SCALARS, list, tuple, dict, set)):
        return (isinstance(value, PyObject) and value.kind is kinds) or UNKNOWN
    real = [
        _TYPES.get(getattr(kind, "name", "")) for kind in (kinds if is_sequence(kinds) else [kinds])
    ]
    if any(kind and isinstance(value, kind) for kind in real):
        return True
    return False if all(real) or value is None else UNKNOWN


def _any_or_all(stops_at: bool, state: RunState, items: PyValue) -> PyValue:
    decided = True
    for item in iterate(state, items):
        holds = truth(state, sure_item(item))
        if holds is stops_at and not isinstance(item, Perhaps):
            return stops_at
        decided = decided and holds is (not stops_at)
    return not stops_at if decided else UNKNOWN


def _map(state: RunState, function: PyValue, items: PyValue) -> PyIterator:
    return PyIterator(
        [
            Perhaps(state.perhaps(partial(state.call, function, sure_item(item))))
            if isinstance(item, Perhaps)
            else state.call(function, item)
            for item in iterate(state, items)
        ]
    )


def _filter(state: RunState, test: PyValue, items: PyValue) -> PyIterator:
    kept = []
    for item in iterate(state, items):
        value = sure_item(item)
        holds = truth(state, value if test is None else state.call(test, value))
        if holds is not False:
            kept.append(item if holds else Perhaps(value))
    return PyIterator(kept)


def _over_items(function: Any, state: RunState, *iterables: PyValue) -> PyValue:
    """Applies a function that only rearranges items, so that they need not be known."""
    lists = [collect(state, each) for each in iterables]
    return next((each for each in lists if isinstance(each, Opaque)), None) or function(*lists)


def _sorted(state: RunState, items: PyValue, key: PyValue = None, reverse: bool = False) -> PyValue:
    if isinstance(values := collect(state, items), Opaque):
        return values
    keys = values if key is None else [state.call(key, each) for each in values]
    if len(values) > 1 and not is_plain(state, keys, reverse):
        return as_list([*map(Perhaps, values)])
    return [values[i] for i in sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)]


def _dict(state: RunState, pairs: PyValue = (), /, **named: PyValue) -> PyValue:
    items = list(pairs.items()) if isinstance(pairs, dict) else collect(state, pairs)
    known = isinstance(items, list) and all(is_sequence(p) and is_plain(state, p[0]) for p in items)
    return dict(items, **named) if known else UNKNOWN


def _length(state: RunState, value: PyValue) -> PyValue:
    return UNKNOWN if isinstance(value, RECORDS) else len(value)


def _str(state: RunState, value: PyValue = "") -> PyValue:
    return over_options(partial(really, state, str), value)


def _exit(state: RunState, *status: PyValue) -> None:
    raise Raised(state.system_exit(*status), state.chain)


def _pure(function: Any) -> Any:
    return lambda state, *values: really(state, function, *values)


define(
    "builtins",
    {
        "getattr": _getattr,
        "hasattr": _hasattr,
        "setattr": _setattr,
        "isinstance": _isinstance,
        "next": _next,
        "iter": lambda state, items: PyIterator(list(iterate(state, items))),
        "any": partial(_any_or_all, True),
        "all": partial(_any_or_all, False),
        "map": _map,
        "filter": _filter,
        "sorted": _sorted,
        "dict": _dict,
        "len": _length,
        "str": _str,
        "bool": lambda state, value: UNKNOWN if (holds := truth(state, value)) is None else holds,
        "list": lambda state, items=(): collect(state, items),
        "tuple": lambda state, items=(): _over_items(tuple, state, items),
        "set frozenset": lambda state, items=(): really(state, set, collect(state, items)),
        "reversed": partial(_over_items, lambda items: items[::-1]),
        "enumerate": partial(_over_items, lambda items: list(enumerate(items))),
        "zip": partial(_over_items, lambda *lists: list(zip(*lists, strict=False))),
        "object.__new__": lambda state, kind, *rest, **named: PyObject(kind),
        "object": lambda state: PyObject("object"),
        "exit quit": _exit,
        **{each.__name__: _pure(each) for each in (int, float, min, max, range, repr)},
    },
)
define("sys", {"exit": _exit})
define(
    "itertools",
    {"chain": lambda state, *parts: as_list([i for p in parts for i in iterate(state, p)])},
)
define("typing", {"cast": lambda state, kind, value: value})
define(
    "functools",
    {
        "partial": lambda state, function, *given, **named: Applied(
            function, given, (*named.items(),)
        )
    },
)
define(
    "contextlib",
    {
        "suppress": lambda state, *kinds: PyObject("suppress", {"suppresses": kinds}),
        "ExitStack": lambda state: PyObject("ExitStack"),
    },
)
define("ExitStack", {"enter_context": lambda state, stack, manager: enter_context(state, manager)})
