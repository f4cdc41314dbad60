"""The table of modelled methods, which the files in `jdk` and `libraries` fill by topic.

A model takes the call, then the receiver if there is one, then the arguments. It is written for
known values: any use of an unknown one raises UndecidedError, which makes the result unknown.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mac_artifact_check._evaluators.jvm.values import Instance, Value

if TYPE_CHECKING:
    from mac_artifact_check._evaluators.jvm.machine import Machine
    from mac_artifact_check._evaluators.jvm.world import World


class Call(NamedTuple):
    machine: "Machine"
    name: str
    kinds: tuple[str, ...]  # of its parameters

    @property
    def world(self) -> "World":
        return self.machine.world


Model = Callable[..., Value]
MODELS: dict[tuple[str, str], Model] = {}  # by class and method name
FIELDS: dict[tuple[str, str], Callable[["World"], Value]] = {}
REPLACED: set[str] = set()  # classes whose own code is never followed, even where it is given
LOADS: dict[str, tuple[str, ...]] = {}  # by class: the methods that load a native library


def define(classes: str, methods: dict[str, Model]) -> None:
    """Add models to the table. Class and method names are separated by spaces."""
    for names, model in methods.items():
        MODELS.update({(c, name): model for c in classes.split() for name in names.split()})


def in_package(package: str, classes: str) -> str:
    return " ".join(f"{package}/{name}" for name in classes.split())


def set_state(this: Instance, state: Value) -> Instance:
    this.state = state
    return this


def identity(call: Call, value: Value, *ignored: Value) -> Value:
    return value


def returns(value: Value) -> Model:
    return lambda *ignored: value
