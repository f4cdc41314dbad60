"""The values that evaluated code handles.

Strings, numbers, paths and containers are real Python objects. Everything else is a record here.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from mac_artifact_check._evaluators.python import bounds

PyValue = Any
Namespace = dict[str, PyValue]
SCALARS = (str, bytes, int, float, type(None), PurePosixPath)
UNBOUND: PyValue = object()


class NotModelledError(Exception):
    """The result of an operation is not known. The operation then gives an opaque value."""


class Opaque(NamedTuple):
    """A value that is not known."""

    name: str = ""  # how it was reached from an import, such as "os.path" or "cffi.FFI().dlopen"
    package: str = ""  # the other distribution's package that it derives from
    options: tuple[PyValue, ...] = ()  # some values that it may have
    items: tuple[PyValue, ...] = ()  # some items that it may hold


UNKNOWN = Opaque()


class Perhaps(NamedTuple):
    """An item that a loop may or may not meet."""

    item: PyValue


@dataclass(eq=False)
class PyModule:
    name: str
    file: str  # empty for a namespace package
    folder: str  # empty unless it is a package
    names: Namespace = field(default_factory=dict)
    stars: list[PyValue] = field(default_factory=list)  # from which `import *` may bring any name
    waiting: bool = False  # imported, but not evaluated until one of its names is used
    running: bool = False
    partial: bool = False  # it may have names that were not seen


class Postponed(NamedTuple):
    """A name imported from a module that has not been evaluated yet."""

    module: PyModule
    name: str


@dataclass(eq=False)
class Scope:
    module: PyModule
    names: Namespace
    outer: "Scope | None" = None  # the enclosing function's
    is_class: bool = False
    elsewhere: dict[str, Namespace] = field(default_factory=dict)  # global and nonlocal names
    yielded: list[PyValue] = field(default_factory=list)
    branches: int = 0  # how many undecided branches were open when it began
    owner: "PyClass | None" = None  # the class that defines this method
    receiver: PyValue = UNKNOWN


@dataclass(eq=False)
class PyFunction:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: Namespace
    kind: str = ""  # "staticmethod", "classmethod" or "property"
    wrapped: bool = False  # an unknown decorator may skip it, or catch what it raises
    owner: "PyClass | None" = None


@dataclass(eq=False)
class PyClass:
    name: str
    bases: list[PyValue]
    names: Namespace


@dataclass(eq=False)
class PyObject:
    """An instance of the code's own class, of a built-in exception, or of a modelled class."""

    kind: PyValue  # a PyClass, an exception type, or a model's name such as "ConfigParser"
    names: Namespace = field(default_factory=dict)


class Applied(NamedTuple):
    """A bound method or a `functools.partial`."""

    function: PyValue
    arguments: tuple[PyValue, ...]
    keywords: tuple[tuple[str, PyValue], ...] = ()


@dataclass(eq=False)
class PyIterator:
    """A generator, run in advance. What it raised is raised when its items run out."""

    items: list[PyValue]
    ending: BaseException | None = None
    catches: tuple[PyValue, ...] = ()  # the exceptions that it swallows as a context manager


RECORDS = (Opaque, Perhaps, Postponed, Applied)  # tuples to Python, but not to evaluated code


def is_sequence(value: PyValue) -> bool:
    return isinstance(value, list | tuple | range) and not isinstance(value, RECORDS)


def derived(*sources: PyValue) -> Opaque:
    """Returns the unknown result of an operation, which remembers a package that it came from."""
    packages = (each.package for each in sources if isinstance(each, Opaque) and each.package)
    return Opaque(package=next(packages, ""))


def same(one: PyValue, other: PyValue) -> bool:
    if one is other:
        return True
    if isinstance(one, Opaque) and isinstance(other, Opaque):
        return bool(one.name) and one.name == other.name
    return type(one) is type(other) and isinstance(one, SCALARS) and bool(one == other)


def join(values: Iterable[PyValue]) -> PyValue:
    """Returns the value of something that may be any of these."""
    first, *others = [value for value in values if value is not UNBOUND] or [UNBOUND]
    if all(same(first, other) for other in others):
        return first
    options: list[PyValue] = []
    items: list[PyValue] = []
    for value in (first, *others):
        for option in value.options if isinstance(value, Opaque) else [value]:
            if not any(same(option, seen) for seen in options):
                options.append(option)
        if isinstance(value, Opaque) or is_sequence(value):
            items += (value.items if isinstance(value, Opaque) else value)[: bounds.OPTIONS]
    package = derived(first, *others).package
    return Opaque("", package, tuple(options[: bounds.OPTIONS]), tuple(items[: 2 * bounds.OPTIONS]))
