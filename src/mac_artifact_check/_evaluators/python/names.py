"""Reads and binds variables."""

import ast
import builtins

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.operations import collect, is_plain
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.table import external, is_modelled
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    Opaque,
    Postponed,
    PyClass,
    PyModule,
    PyObject,
    PyValue,
    Scope,
    derived,
)


def resolve(state: RunState, value: PyValue) -> PyValue:
    """Returns what a postponed import stands for, and any other value as it is."""
    if isinstance(value, Postponed):
        state.spend()
        value = module_member(state, value.module, value.name)
    return state.current(UNKNOWN if value is UNBOUND else value)


def module_member(state: RunState, module: PyModule, name: str) -> PyValue:
    """Returns a module's global, or UNBOUND if it surely has none of that name."""
    state.spend(1 + len(module.stars))
    if module.waiting and name not in module.names:
        state.wake(module)
    if name in module.names:
        return resolve(state, module.names[name])
    if submodule := state.modules.get(f"{module.name}.{name}"):
        return submodule
    unknown = module.partial
    for source in module.stars:
        if isinstance(source, Opaque) and is_modelled(f"{source.name}.{name}"):
            return external(state, f"{source.name}.{name}")
    stars, module.stars = module.stars, []  # two modules may import each other's names
    try:
        for source in reversed(stars):
            found = module_member(state, source, name) if isinstance(source, PyModule) else UNKNOWN
            if found is not UNBOUND and found is not UNKNOWN:
                return found
            unknown = unknown or found is UNKNOWN
    finally:
        module.stars = stars + module.stars
    return UNKNOWN if unknown else UNBOUND


def read(state: RunState, name: str, scope: Scope) -> PyValue:
    inner: Scope | None = scope
    while inner:
        if name in (names := inner.elsewhere.get(name, inner.names)):
            return resolve(state, names[name])
        inner = inner.outer
    if name in scope.module.names:
        return resolve(state, scope.module.names[name])
    if hasattr(builtins, name):
        real = getattr(builtins, name)
        is_exception = isinstance(real, type) and issubclass(real, BaseException)
        return real if is_exception else Opaque(f"builtins.{name}")
    if (found := module_member(state, scope.module, name)) is not UNBOUND:
        return found
    if name.startswith("__") or state.imports_altered:
        return UNKNOWN
    raise state.error(NameError)


def bind(state: RunState, name: str, value: PyValue, scope: Scope) -> None:
    state.store(scope.elsewhere.get(name, scope.names), name, value)


def assign(state: RunState, target: ast.expr, value: PyValue, scope: Scope) -> None:
    """Assigns to any target. UNBOUND deletes it."""
    match target:
        case ast.Name(name):
            bind(state, name, value, scope)
        case ast.Tuple(targets) | ast.List(targets):
            _unpack(state, targets, value, scope)
        case ast.Starred(inner):
            assign(state, inner, value, scope)
        case ast.Attribute(owner, name):
            set_attribute(state, state.evaluate(owner, scope), name, value)
        case ast.Subscript(container, key):
            _set_item(state, state.evaluate(container, scope), state.evaluate(key, scope), value)


def set_attribute(state: RunState, owner: PyValue, name: str, value: PyValue) -> None:
    if isinstance(owner, PyModule | PyClass | PyObject) and name:
        state.store(owner.names, name, value)
    elif isinstance(owner, Opaque) and owner.name in ("builtins", "sys"):
        state.imports_altered = True


def _unpack(state: RunState, targets: list[ast.expr], value: PyValue, scope: Scope) -> None:
    items = [value] * len(targets) if value is UNBOUND else collect(state, value)
    starred = [index for index, each in enumerate(targets) if isinstance(each, ast.Starred)]
    if isinstance(items, list) and starred and len(items) >= len(targets) - 1:
        start, end = starred[0], starred[0] + len(items) - len(targets) + 1
        items = [*items[:start], items[start:end], *items[end:]]
    if not isinstance(items, list) or len(items) != len(targets):
        items = [derived(value)] * len(targets)
    for target, item in zip(targets, items, strict=True):
        assign(state, target, item, scope)


def _set_item(state: RunState, container: PyValue, key: PyValue, value: PyValue) -> None:
    if isinstance(container, Opaque) and container.name == "sys.modules":
        state.imports_altered = True
    if not isinstance(container, dict | list):
        return
    if isinstance(key, slice) or not is_plain(state, key) or len(container) >= bounds.ITEMS:
        state.spoil(container)
        return
    state.about_to_change(container)
    try:
        if value is UNBOUND:
            del container[key]
        else:
            container[key] = value
    except (LookupError, TypeError):
        state.spoil(container)
