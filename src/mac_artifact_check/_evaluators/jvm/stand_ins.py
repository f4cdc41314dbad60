"""Stands in for every class that is not on the class path. What has no model is unknown."""

from functools import lru_cache
from inspect import signature as python_signature
from typing import TYPE_CHECKING

from mac_artifact_check._classfile.reader import ClassName, MemberRef, signature
from mac_artifact_check._evaluators.jvm import mistakes
from mac_artifact_check._evaluators.jvm.jdk import (  # noqa: F401 (each fills the table)
    archives,
    containers,
    files,
    holders,
    maps,
    numbers,
    objects,
    paths,
    patterns,
    pipelines,
    reflection,
    resources,
    strings,
    system,
    urls,
)
from mac_artifact_check._evaluators.jvm.jdk.exceptions import call_on_exception, exception_lineage
from mac_artifact_check._evaluators.jvm.libraries import commons, javacpp, jna, jnr, jogamp, kotlin  # noqa: F401 (as above)
from mac_artifact_check._evaluators.jvm.models import FIELDS, LOADS, MODELS, REPLACED, Call, Model
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    Lambda,
    Static,
    UndecidedError,
    Value,
    is_vague,
)

if TYPE_CHECKING:
    from mac_artifact_check._evaluators.jvm.machine import Machine

_OBJECT = "java/lang/Object"
_TYPES = {str: "java/lang/String", ClassName: "java/lang/Class", int: "java/lang/Integer"}
_STRING_TYPES = (_OBJECT, "java/lang/CharSequence", "java/lang/Comparable", "java/io/Serializable")
_WRITING = ("add", "put", "fill", "sort", "copy", "reverse", "shuffle", "swap")
_READING = ("get", "contains", "is", "size", "to", "index", "length", "char", "equals", "hash")


def type_of(value: Value) -> str:
    """The class of a value, or nothing where that is unknown."""
    return value.type if isinstance(value, Instance) else _TYPES.get(type(value), "")


def is_load(callee: MemberRef, caller: str) -> bool:
    """Whether this call, made from the class `caller`, loads a native library."""
    if "/jna/" in callee.owner:
        return jna.is_public_api(callee, caller)
    return callee.name in LOADS.get(callee.owner, ()) and caller not in REPLACED


def replaces(member: MemberRef, caller: str) -> bool:
    """Whether a model is used even though the method is on the class path."""
    return member.owner in REPLACED or jna.is_public_api(member, caller)


def inherits(machine: "Machine", lineage: tuple[str, ...], kind: str) -> Value:
    """Whether a class with this lineage gets the type `kind` through one that is not here."""
    absent = [name for name in lineage if not machine.class_path.find_class(name)]
    if exceptions := [name for each in absent for name in exception_lineage(each)]:
        return kind in exceptions
    if lineage == (_TYPES[str],):
        return kind in _STRING_TYPES
    decided = absent == [_OBJECT] or machine.class_path.find_class(kind)
    return kind == _OBJECT or (False if decided else UNKNOWN)


def static_field(machine: "Machine", field: MemberRef) -> Value:
    if model := FIELDS.get((jna.unshaded(field.owner), field.name)):
        return model(machine.world)
    is_constant = field.owner.startswith("java/") and field.descriptor == f"L{field.owner};"
    return Static(field.name) if is_constant else UNKNOWN


def call(machine: "Machine", member: MemberRef, dispatch: str, arguments: list[Value]) -> Value:
    machine.budget.spend(sum(map(_size, arguments)) // 16)
    receiver = arguments[0] if arguments and dispatch != "static" else None
    is_own = isinstance(receiver, Instance) and machine.class_path.find_class(receiver.type)
    lineage = machine.class_path.lineage(member.owner)
    if model := _model(lineage, member.name, len(arguments), is_own=bool(is_own)):
        try:
            result = model(Call(machine, member.name, signature(member.descriptor)[0]), *arguments)
        except UndecidedError:
            pass
        except mistakes.ILL_TYPED:
            if not any(map(is_vague, arguments)):
                mistakes.record(member)
        else:
            machine.budget.spend(_size(result) // 16)
            return result
    _note_effects(machine, member, receiver, arguments)
    return UNKNOWN


@lru_cache(maxsize=4096)
def _model(lineage: tuple[str, ...], name: str, count: int, *, is_own: bool) -> Model | None:
    """Return the model that a class inherits, unless it is written for other overloads."""
    owners = [*map(jna.unshaded, lineage)]
    if any(map(exception_lineage, owners)) and name != "getClass":
        return call_on_exception
    if name == "getClass" or not (is_own or name == "<init>"):
        owners.append(_OBJECT)
    model = next(filter(None, (MODELS.get((owner, name)) for owner in owners)), None)
    try:
        if model:
            python_signature(model).bind(None, *[None] * count)
    except TypeError:
        return None
    return model


def _size(value: Value) -> int:
    if isinstance(value, Lambda):
        return len(value.captured)
    content = value.state if isinstance(value, Instance) else value
    return len(content) if isinstance(content, str | list | dict) else 0


def _note_effects(
    machine: "Machine", member: MemberRef, receiver: Value, given: list[Value]
) -> None:
    """Forget whatever a call that was not followed may have changed."""
    world, name = machine.world, member.name
    if not member.owner.startswith("java") and name.startswith(("load", "init", "extract")):
        world.loads_unseen = world.writes_unseen = True  # by a jar that was not given
    for value in given:
        if isinstance(value, str) and (name == "<init>" or not member.descriptor.endswith("V")):
            world.lost_platform |= value.lower() in (world.host.os_arch, world.host.os_name.lower())
        for captured in value.captured if isinstance(value, Lambda) else ():
            if isinstance(captured, Instance) and isinstance(captured.state, list | dict):
                captured.state = UNKNOWN
        if not isinstance(value, Instance):
            continue
        may_change = (
            not name.startswith(_READING) if value is receiver else name.startswith(_WRITING)
        )
        if may_change and (name == "<init>" or isinstance(value.state, list | dict)):
            value.state = UNKNOWN
        if value.type in paths.PATH_TYPES and not member.owner.startswith("java/"):
            world.writes_unseen = True
