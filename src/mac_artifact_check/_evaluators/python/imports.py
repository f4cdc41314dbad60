"""Evaluates `import` statements."""

import ast

from mac_artifact_check._evaluators.python import names
from mac_artifact_check._evaluators.python.finder import import_module, locate, missing_module
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.values import (
    UNKNOWN,
    Opaque,
    Postponed,
    PyModule,
    PyValue,
    Scope,
)


def import_statement(state: RunState, node: ast.Import, scope: Scope) -> None:
    for alias in node.names:
        module, top = import_module(state, alias.name), alias.name.partition(".")[0]
        if not alias.asname and top != alias.name:
            module = import_module(state, top)
        names.bind(state, alias.asname or top, module, scope)


def from_statement(state: RunState, node: ast.ImportFrom, scope: Scope) -> None:
    own = scope.module.name.split(".") + [""] * bool(scope.module.folder)
    if node.level >= len(own) and node.level:
        raise state.error(ImportError)
    base = own[: -node.level] if node.level else []
    module = import_module(state, ".".join([*base, *filter(None, [node.module])]))
    for alias in node.names:
        if alias.name == "*":
            _import_all(state, module, scope)
        else:
            names.bind(state, alias.asname or alias.name, _member(state, module, alias.name), scope)


def _member(state: RunState, module: PyValue, name: str) -> PyValue:
    state.spend()
    if not isinstance(module, PyModule):
        return state.attribute(module, name) if module.name else UNKNOWN
    if name in module.names:
        return module.names[name]
    if module.folder and locate(state, f"{module.name}.{name}"):
        return import_module(state, f"{module.name}.{name}")
    if module.folder and module.waiting and name not in (state.computer.read(module.file) or name):
        state.wake(module)  # the name is likely to be a submodule that has no file
    if module.folder and module.file and not module.waiting and name not in module.names:
        is_lazy = module.stars or "__getattr__" in module.names
        if not is_lazy and not name.startswith("__"):
            return missing_module(state, module, name)
    return Postponed(module, name)


def _import_all(state: RunState, module: PyModule | Opaque, scope: Scope) -> None:
    if module is scope.module:
        return
    scope.module.stars.append(module)
    if isinstance(module, PyModule):
        state.spend(len(module.names) // 8)
        exported = state.current(module.names.get("__all__"))
        listed = exported if type(exported) in (list, tuple) else None
        for name in [each for each in listed or module.names if isinstance(each, str)]:
            if name in module.names and (listed or not name.startswith("_")):
                names.bind(state, name, module.names[name], scope)
