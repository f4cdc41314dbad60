"""Classes, instances and attributes, and what calling each kind of value does."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from mac_artifact_check._evaluators.python import names
from mac_artifact_check._evaluators.python.functions import call_function
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.calls import call_external, member_of_model
from mac_artifact_check._evaluators.python.stdlib.table import external
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    Applied,
    Namespace,
    Opaque,
    PyClass,
    PyFunction,
    PyModule,
    PyObject,
    PyValue,
    Scope,
)

_EMPTY_BASES = ("builtins.object", "abc.ABC")
_LONGEST_NAME = 120


def define_class(state: RunState, node: ast.ClassDef, scope: Scope) -> PyClass:
    """A base that was imported stays postponed, so that its module is read only if it is used."""
    bases = [
        scope.names[base.id]
        if isinstance(base, ast.Name) and base.id in scope.names
        else state.evaluate(base, scope)
        for base in node.bases
    ]
    if node.decorator_list or node.keywords:
        bases.append(UNKNOWN)  # a decorator or a metaclass may add anything
    defined = PyClass(node.name, bases, {})
    state.execute(node.body, Scope(scope.module, defined.names, scope, is_class=True))
    for member in defined.names.values():
        if isinstance(member, PyFunction) and not member.owner:
            member.owner = defined
    return defined


def ancestors(state: RunState, kind: PyValue) -> Iterator[PyValue]:
    """Yields a class and its bases, depth first."""
    pending = [kind]
    while pending:
        state.spend()
        each = names.resolve(state, pending.pop())
        if isinstance(each, PyClass):
            pending += reversed(each.bases)
        if not (isinstance(each, Opaque) and each.name in _EMPTY_BASES):
            yield each


def _inherited(state: RunState, kinds: Iterator[PyValue], name: str, receiver: PyValue) -> PyValue:
    foreign = UNBOUND
    for kind in kinds:
        if isinstance(kind, PyClass) and name in kind.names:
            return _bound(state, names.resolve(state, kind.names[name]), receiver)
        if not isinstance(kind, PyClass) and foreign is UNBOUND:
            # Calling another package's `__init__` does what calling its class does.
            foreign = (
                kind if name == "__init__" and isinstance(kind, Opaque) else Opaque(f".{name}")
            )
    return foreign


def _bound(state: RunState, member: PyValue, receiver: PyValue) -> PyValue:
    if not isinstance(member, PyFunction) or member.kind == "staticmethod":
        return member
    is_instance = isinstance(receiver, PyObject)
    if member.kind == "classmethod":
        return Applied(member, (receiver.kind if is_instance else receiver,))
    if member.kind == "property":
        return state.call(member, receiver) if is_instance else UNKNOWN
    return Applied(member, (receiver,)) if is_instance else member


def get_attribute(state: RunState, value: PyValue, name: str) -> PyValue:
    if isinstance(value, Opaque):
        return external(state, f"{value.name}.{name}"[-_LONGEST_NAME:], value.package)
    if isinstance(value, PyModule):
        found = names.module_member(state, value, name)
        lazy = value.running or "__getattr__" in value.names or name.startswith("__")
        return UNKNOWN if found is UNBOUND and lazy and name != "__path__" else found
    if isinstance(value, PyClass):
        found = _inherited(state, ancestors(state, value), name, value)
        return UNKNOWN if found is UNBOUND and name.startswith("__") else found
    if isinstance(value, PyObject):
        return _instance_attribute(state, value, name)
    if value is None:
        return UNKNOWN if name.startswith("__") else UNBOUND
    if isinstance(value, str | bytes | list | tuple | dict | set | PurePosixPath):
        return member_of_model(state, value, name)
    return UNKNOWN


def _instance_attribute(state: RunState, value: PyObject, name: str) -> PyValue:
    if value.kind == "super":
        bases = ancestors(state, value.names["class"])
        next(bases)
        found = _inherited(state, bases, name, value.names["self"])
        return Opaque(f"builtins.object.{name}") if found is UNBOUND else found
    if name in value.names:
        return names.resolve(state, value.names[name])
    if not isinstance(value.kind, PyClass):
        return member_of_model(state, value, name)
    if name == "__class__":
        return value.kind
    found = _inherited(state, ancestors(state, value.kind), name, value)
    if found is UNBOUND and not name.startswith("__"):
        fallback = _inherited(state, ancestors(state, value.kind), "__getattr__", value)
        return found if fallback is UNBOUND else state.call(fallback, name)
    return found


def call_value(
    state: RunState, function: PyValue, arguments: Sequence[PyValue], keywords: Namespace
) -> PyValue:
    state.spend(1 + len(arguments) // 4)
    if isinstance(function, PyFunction):
        return call_function(state, function, arguments, keywords)
    if isinstance(function, Applied):
        keywords = dict(function.keywords) | keywords
        return state.call(function.function, *function.arguments, *arguments, **keywords)
    if isinstance(function, PyClass):
        return _instantiate(state, function, arguments, keywords)
    if function is SystemExit:
        return state.system_exit(*arguments[:1])
    if isinstance(function, type):
        return PyObject(function)
    if isinstance(function, PyObject) and isinstance(function.kind, PyClass):
        return state.call(state.attribute(function, "__call__"), *arguments, **keywords)
    if not isinstance(function, Opaque):
        function = UNKNOWN
    if function.options:
        known = function.options[0]
        state.perhaps(lambda: state.call(known, *arguments, **keywords))
    return call_external(state, function, arguments, keywords)


def _instantiate(
    state: RunState, kind: PyClass, arguments: Sequence[PyValue], keywords: Namespace
) -> PyValue:
    made = PyObject(kind)
    if isinstance(new := state.attribute(kind, "__new__"), PyFunction):
        made = state.call(new, kind, *arguments, **keywords)
    if isinstance(made, PyObject) and (init := state.attribute(made, "__init__")) is not UNBOUND:
        state.call(init, *arguments, **keywords)
    return made
