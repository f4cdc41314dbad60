"""Streams, run eagerly, and Optional, which is a stream of at most one item."""

from collections.abc import Iterable

from mac_artifact_check._evaluators.jvm.jdk.containers import (
    COLLECTIONS,
    items_of,
    new_list,
    new_set,
)
from mac_artifact_check._evaluators.jvm.jdk.strings import join
from mac_artifact_check._evaluators.jvm.jdk.table import MODELS, Call, define, identity
from mac_artifact_check._evaluators.jvm.values import Instance, ThrownError, Value, array

_STREAM, _OPTIONAL = "java/util/stream/Stream", "java/util/Optional"
_COLLECTOR = "java/util/stream/Collector"


def _stream(items: Iterable[Value]) -> Instance:
    return Instance(_STREAM, list(items))


def _optional(call: Call, value: Value = None) -> Instance:
    bool(value)  # an unknown value may be null
    return Instance(_OPTIONAL, [] if value is None else [value])


def _filter(call: Call, this: Instance, test: Value) -> Instance:
    return Instance(this.type, [i for i in items_of(this) if call.machine.apply(test, "test", i)])


def _map(call: Call, this: Instance, function: Value) -> Instance:
    results = [call.machine.apply(function, "apply", item) for item in items_of(this)]
    return _stream(results) if this.type == _STREAM else _optional(call, *results)


def _otherwise(call: Call, this: Instance, other: Value = None) -> Value:
    if items_of(this):
        return this.state[0]
    if call.name == "orElse":
        return other
    if call.name == "orElseGet":
        return call.machine.apply(other, "get")
    raise ThrownError("java/util/NoSuchElementException")


def _collect(call: Call, this: Instance, collector: Instance) -> Value:
    name, separator = collector.state
    if name == "joining":
        return join(call, separator, items_of(this))
    return (new_set if name == "toSet" else new_list)(items_of(this))


define(f"{COLLECTIONS} java/util/Arrays", {"stream": lambda call, this: _stream(items_of(this))})
define(
    f"{_STREAM} {_OPTIONAL}",
    {
        "filter": _filter,
        "map": _map,
        "forEach forEachOrdered ifPresent": MODELS["java/util/ArrayList", "forEach"],
    },
)
define(
    _STREAM,
    {
        "of": lambda call, given: _stream(items_of(given) if call.kinds[0][0] == "[" else [given]),
        "distinct sequential": identity,
        "findFirst findAny": lambda call, this: Instance(_OPTIONAL, items_of(this)[:1]),
        "anyMatch": lambda call, this, test: bool(_filter(call, this, test).state),
        "noneMatch": lambda call, this, test: not _filter(call, this, test).state,
        "toList": lambda call, this: new_list(items_of(this)),
        "toArray": lambda call, this, *factory: array(items_of(this)),
        "collect": _collect,
    },
)
define(
    "java/util/stream/Collectors",
    {"toList toSet joining": lambda call, between="": Instance(_COLLECTOR, (call.name, between))},
)
define(
    _OPTIONAL,
    {
        "of ofNullable empty": _optional,
        "or": lambda call, this, other: this if this.state else call.machine.apply(other, "get"),
        "isPresent": lambda call, this: bool(this.state),
        "isEmpty": lambda call, this: not this.state,
        "get orElse orElseGet orElseThrow": _otherwise,
    },
)
