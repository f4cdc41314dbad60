"""Methods of lists, dicts and sets."""

from functools import partial

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.operations import is_plain, iterate, sure_item
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.table import define
from mac_artifact_check._evaluators.python.values import UNKNOWN, Perhaps, PyValue

_KEYED = {"get", "pop", "setdefault", "insert", "add", "discard"}  # the first argument is looked at


def _method(name: str, state: RunState, container: PyValue, *arguments: PyValue) -> PyValue:
    changes = name not in ("get", "copy")
    unknown_key = name in _KEYED and not is_plain(state, *arguments[:1])
    if unknown_key or len(container) >= bounds.ITEMS or state.current(container) is not container:
        if changes:
            state.spoil(container)
        return UNKNOWN
    if changes:
        state.about_to_change(container)
    state.spend(len(container) // 8 if name == "copy" else 0)
    return getattr(container, name)(*arguments)


def _extend(state: RunState, container: list[PyValue], items: PyValue) -> None:
    added = list(iterate(state, items))
    if any(isinstance(item, Perhaps) for item in added):
        state.spoil(container, [*map(sure_item, added)])
    else:
        _method("extend", state, container, added)


def _update(state: RunState, container: PyValue, other: PyValue = None, **named: PyValue) -> None:
    if other is None or isinstance(other, dict):
        _method("update", state, container, (other or {}) | named)
    else:
        state.spoil(container)


def _view(name: str, state: RunState, container: PyValue) -> list[PyValue]:
    state.spend(len(container) // 4)
    return list(getattr(container, name)())


for _name in ("append", "reverse", "copy", "clear", *_KEYED):
    define("list dict set", {_name: partial(_method, _name)})
define("list", {"extend": _extend})
define("dict", {"update": _update} | {n: partial(_view, n) for n in ("keys", "values", "items")})
