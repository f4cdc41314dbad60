"""Stands in for every class that is not on the class path. What has no model is unknown."""

from typing import TYPE_CHECKING

from mac_artifact_check._classfile.reader import ClassName, MemberRef, signature
from mac_artifact_check._evaluators.jvm.jdk import (  # noqa: F401 (each fills the table)
    containers,
    files,
    helpers,
    jna,
    numbers,
    patterns,
    pipelines,
    reflection,
    resources,
    strings,
    system,
)
from mac_artifact_check._evaluators.jvm.jdk.exceptions import call_on_exception, exception_lineage
from mac_artifact_check._evaluators.jvm.jdk.table import FIELDS, MODELS, Call
from mac_artifact_check._evaluators.jvm.values import (
    UNDECIDED,
    UNKNOWN,
    Instance,
    Lambda,
    Static,
    Value,
)

if TYPE_CHECKING:
    from mac_artifact_check._evaluators.jvm.machine import Machine

_OBJECT = "java/lang/Object"
_TYPES = {str: "java/lang/String", ClassName: "java/lang/Class", int: "java/lang/Integer"}
_WRITING = ("add", "put", "fill", "sort", "copy", "reverse")
_READING = ("get", "contains", "is", "size", "to", "index", "length", "char", "equals", "hash")


def type_of(value: Value) -> str:
    """The class of a value, or nothing where that is unknown."""
    return value.type if isinstance(value, Instance) else _TYPES.get(type(value), "")


def replaces(machine: "Machine", member: MemberRef) -> bool:
    """Whether a model is used even though the method is on the class path."""
    return jna.is_public_api(member, machine.callers[-1].owner if machine.callers else "")


def inherits(machine: "Machine", lineage: list[str], kind: str) -> Value:
    """Whether a class with this lineage gets the type `kind` through one that is not here."""
    absent = [name for name in lineage if not machine.class_path.find_class(name)]
    if exceptions := [name for each in absent for name in exception_lineage(each)]:
        return kind in exceptions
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
    owners = [*map(jna.unshaded, machine.class_path.lineage(member.owner))]
    if any(map(exception_lineage, owners)):
        return call_on_exception(member.name, arguments)
    if not isinstance(receiver, Instance) or machine.class_path.find_class(receiver.type) is None:
        owners += [_OBJECT] if member.name != "<init>" else []
    model = next(filter(None, (MODELS.get((owner, member.name)) for owner in owners)), None)
    if model:
        try:
            result = model(Call(machine, member.name, signature(member.descriptor)[0]), *arguments)
        except UNDECIDED:
            pass
        else:
            machine.budget.spend(_size(result) // 16)
            return result
    _note_effects(machine, member, receiver, arguments)
    return UNKNOWN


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
        if value.type in files.PATH_TYPES and not member.owner.startswith("java/"):
            world.writes_unseen = True
