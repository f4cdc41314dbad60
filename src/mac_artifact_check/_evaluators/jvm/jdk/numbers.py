"""Boxes, parsing, characters and atomics."""

import re

from mac_artifact_check._evaluators.jvm.jdk.table import (
    FIELDS,
    Call,
    define,
    identity,
    in_package,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import Instance, ThrownError, Value, known, wrap


def _integer(call: Call, value: Value) -> Value:
    if call.kinds != ("Ljava/lang/String;",):
        return value
    if known(value) is None or not re.fullmatch(r"[-+]?[0-9]{1,18}", value):
        raise ThrownError("java/lang/NumberFormatException")
    return int(value)


def _boolean(call: Call, value: Value) -> bool:
    return known(value).lower() == "true" if isinstance(value, str) else bool(value)


def _integer_property(call: Call, name: str, default: Value = None) -> Value:
    value = call.world.properties.get(known(name))
    return default if value is None else wrap(int(value), 64)


define(
    in_package("java/lang", "Integer Long Short Byte Number Boolean"),
    {
        "valueOf parseInt parseLong": _integer,
        "intValue longValue shortValue booleanValue charValue": lambda call, this: this + 0,
        "toString": lambda call, value: call.machine.text(value, *call.kinds),
        "getInteger getLong": _integer_property,
        "compare compareTo": lambda call, left, right: (left > right) - (left < right),
    },
)
define(
    "java/lang/Boolean",
    {
        "valueOf parseBoolean": _boolean,
        "getBoolean": lambda call, name: _boolean(call, call.world.properties.get(known(name))),
    },
)
FIELDS["java/lang/Boolean", "TRUE"] = lambda world: True
FIELDS["java/lang/Boolean", "FALSE"] = lambda world: False
define(
    "java/lang/Character",
    {
        "valueOf": lambda call, code: chr(code),  # so that it is formatted as a letter
        "toString": lambda call, code: chr(code),
        "isDigit": lambda call, code: chr(code).isdigit(),
        "isLetter isAlphabetic": lambda call, code: chr(code).isalpha(),
        "isLetterOrDigit": lambda call, code: chr(code).isalnum(),
        "isWhitespace": lambda call, code: chr(code).isspace(),
        "toLowerCase": lambda call, code: ord(chr(code).lower()),
        "toUpperCase": lambda call, code: ord(chr(code).upper()),
    },
)
define("java/lang/String", {"charValue": lambda call, this: ord(known(this))})
define(
    "java/lang/Math",
    {
        "min": lambda call, left, right: min(left + 0, right + 0),
        "max": lambda call, left, right: max(left + 0, right + 0),
        "abs": lambda call, value: abs(value),
    },
)


def _exchange(call: Call, this: Instance, value: Value) -> Value:
    old, this.state = this.state, value
    return old


def _compare_and_set(call: Call, this: Instance, expected: Value, value: Value) -> bool:
    if matched := bool(known(this.state) == known(expected)):
        this.state = value
    return matched


def _count(call: Call, this: Instance) -> Value:
    old = _exchange(call, this, this.state + 1)
    return old if call.name == "getAndIncrement" else this.state


define(
    in_package(
        "java/util/concurrent/atomic", "AtomicBoolean AtomicInteger AtomicLong AtomicReference"
    ),
    {
        "<init>": lambda call, this, value=0: set_state(
            this, None if not call.kinds and this.type.endswith("Reference") else value
        ),
        "get": lambda call, this: this.state,
        "set lazySet getAndSet": _exchange,
        "compareAndSet": _compare_and_set,
        "incrementAndGet getAndIncrement": _count,
    },
)
define("java/util/Objects", {"requireNonNull": identity})
