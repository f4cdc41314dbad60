"""Object, Objects and Enum."""

from mac_artifact_check._classfile.reader import ClassName, MemberRef
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of, new_set
from mac_artifact_check._evaluators.jvm.models import Call, define, returns, set_state
from mac_artifact_check._evaluators.jvm.values import (
    NULL_POINTER,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    known,
)

_EQUALS = MemberRef("java/lang/Object", "equals", "(Ljava/lang/Object;)Z")


def _is_same(call: Call, this: Value, other: Value) -> bool:
    """Object.equals. The JDK's files and collections compare contents, which is not modelled."""
    if isinstance(this, Instance) and isinstance(this.state, str | list | dict) and other:
        raise UndecidedError
    return bool(known(this) == known(other))


def equals(call: Call, this: Value, other: Value) -> Value:
    """Objects.equals, which goes by the object's own `equals`."""
    if this is None:
        return known(other) is None
    return call.machine.invoke(_EQUALS, "virtual", [this, other])


def _class_of(call: Call, this: Value) -> ClassName:
    if not isinstance(this, Instance | str):
        raise UndecidedError
    return ClassName("java/lang/String" if isinstance(this, str) else this.type)


def _not_null(call: Call, value: Value, message: Value = None) -> Value:
    if value is None:
        raise ThrownError(Instance(NULL_POINTER, message))
    return value


def _enum_constants(call: Call, kind: ClassName) -> Value:
    return call.machine.invoke(MemberRef(kind.name, "values", f"()[L{kind.name};"), "static", [])


def _enum_constant(call: Call, kind: ClassName, name: str) -> Value:
    for constant in items_of(_enum_constants(call, kind)):
        if constant.state[0] == known(name):
            return constant
    raise ThrownError("java/lang/IllegalArgumentException")


define("java/lang/Object", {"<init>": returns(None), "getClass": _class_of, "equals": _is_same})
define(
    "java/util/Objects",
    {
        "equals": equals,
        "isNull": lambda call, value: known(value) is None,
        "nonNull": lambda call, value: known(value) is not None,
        "requireNonNull": _not_null,
        "requireNonNullElse": lambda call, value, other: other if value is None else value,
        "toString": lambda call, value, other="null": (
            other if value is None else call.machine.text(value)
        ),
    },
)
define(
    "java/lang/Enum",
    {
        "<init>": lambda call, this, name, ordinal: set_state(this, (name, ordinal)),
        "name toString": lambda call, this: this.state[0],
        "equals": _is_same,
        "ordinal": lambda call, this: this.state[1],
        "compareTo": lambda call, this, other: this.state[1] - other.state[1],
        "getDeclaringClass": _class_of,
        "valueOf": _enum_constant,
    },
)
define("java/lang/Class", {"getEnumConstants": _enum_constants})
define(
    "java/util/EnumSet",
    {"allOf": lambda call, kind: new_set(items_of(_enum_constants(call, kind)))},
)
