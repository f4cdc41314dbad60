"""Calls and attributes that the wheel does not define: modelled ones, and unknown ones."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from mac_artifact_check._evaluators.python.operations import bounded
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib import (
    containers,
    core,
    files,
    libraries,
    resources,
    system,
    text,
)
from mac_artifact_check._evaluators.python.stdlib.table import FUNCTIONS, PROPERTIES
from mac_artifact_check._evaluators.python.values import (
    Applied,
    Namespace,
    NotModelledError,
    Opaque,
    PyObject,
    PyValue,
    derived,
)

_MODELS = (containers, core, resources, system, text)  # importing them fills the table

# Calls that neither fail, nor open or change what they are given.
_HARMLESS = (
    "logging.",
    "warnings.",
    "typing.",
    "ctypes.",
    "builtins.",
    "os.path.",
    "str.",
    "cffi.",
)
_IMPORT_HOOKS = ("sys.meta_path.", "sys.modules.update", "sys.modules.setdefault", "sys.path")


def member_of_model(state: RunState, value: PyValue, name: str) -> PyValue:
    """Returns an attribute of a real or modelled value."""
    if isinstance(value, PyObject):
        if value.kind == "CDLL" and name != "__getitem__":
            return libraries.function_of(state, value, name)
        kind = value.kind if isinstance(value.kind, str) else "object"
    elif name in getattr(value, "_fields", ()):
        return getattr(value, name)
    else:
        kind = "Path" if isinstance(value, PurePosixPath) else type(value).__name__
    if model := PROPERTIES.get(f"{kind}.{name}"):
        return model(state, value)
    return Applied(Opaque(f"{kind}.{name}"), (value,))


def call_external(
    state: RunState, function: Opaque, arguments: Sequence[PyValue], keywords: Namespace
) -> PyValue:
    """Calls something that the wheel does not define."""
    name, given = function.name, [*arguments, *keywords.values()]
    if model := FUNCTIONS.get(name) or libraries.loader_called(name):
        try:
            return bounded(model(state, *arguments, **keywords))
        except (
            NotModelledError,
            TypeError,
            ValueError,
            AttributeError,
            LookupError,
            OverflowError,
        ):
            # The code gave the model something that it does not cover.
            state.may_raise()
            return derived(*given)
    if name.startswith(_IMPORT_HOOKS):
        state.imports_altered = True
    elif not name.startswith(_HARMLESS):
        state.may_raise()
        for value in given:
            files.hand_over(state, value)
            state.spoil(value)
    return Opaque(f"{name}()", derived(function, *given).package)
