"""What the evaluator computes with.

Null is None. Strings and numbers, boxed or not, are Python's. The rest are the classes below.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from mac_artifact_check._classfile.reader import Handle
from mac_artifact_check._evaluators.jvm.bounds import STRING_LENGTH

Value = Any
NULL_POINTER = "java/lang/NullPointerException"
HOLE = "\ufffe"  # stands for unknown text within a string; Unicode gives it no character


class UndecidedError(Exception):
    """The answer depends on something unknown."""


class _Unknown:
    """Any use of it but passing it on, or testing for it with `is`, raises UndecidedError."""

    def _refuse(self, *ignored: object) -> NoReturn:
        raise UndecidedError

    __bool__ = __len__ = __iter__ = __getitem__ = __setitem__ = __contains__ = __index__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __and__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("__") else UndecidedError


UNKNOWN: Value = _Unknown()


@dataclass(eq=False, slots=True)
class Instance:
    """An object or array. A modelled JDK class keeps its contents in `state`."""

    type: str
    state: Value = None
    fields: dict[str, Value] = field(default_factory=dict)
    complete: bool = True  # its constructor was followed, so a field that is unset is zero


@dataclass(eq=False, slots=True)
class Lambda:
    method: str  # of its interface
    target: Handle
    captured: list[Value]


class Static(NamedTuple):
    """A JDK constant that is only ever passed on or compared, such as a locale."""

    name: str


class ThrownError(Exception):
    """A Java exception on its way to a handler."""

    def __init__(self, exception: Instance | str) -> None:
        self.exception = Instance(exception) if isinstance(exception, str) else exception


def array(items: Iterable[Value]) -> Instance:
    return Instance("[", list(items))


def known(value: Value) -> Value:
    if value is UNKNOWN or (isinstance(value, str) and HOLE in value):
        raise UndecidedError
    return value


def is_vague(value: Value) -> bool:
    """Whether a value is null, unknown in some part, or an object that no model made."""
    if isinstance(value, Instance):
        items = value.state if isinstance(value.state, list | tuple) else [value.state]
        return any(item is UNKNOWN or item is None for item in items)
    return value is UNKNOWN or value is None or (isinstance(value, str) and HOLE in value)


def concat(parts: Iterable[str]) -> str:
    """Join strings, but never past the bound."""
    text = ""
    for part in parts:
        text += part
        if len(text) > STRING_LENGTH:
            return HOLE
    return text


def zero(descriptor: str) -> Value:
    return None if descriptor.startswith(("L", "[")) else 0


def wrap(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (half * 2) - half


def fits(template: str, text: str) -> bool:
    """Whether some filling of the template's holes gives `text`."""
    if HOLE not in template:
        return template == text
    first, *middle, last = template.split(HOLE)
    position = len(first)
    for part in middle:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.startswith(first) and text.endswith(last) and position + len(last) <= len(text)
