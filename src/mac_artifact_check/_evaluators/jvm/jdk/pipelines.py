"""Streams, run eagerly, and Optional, which is a stream of at most one item."""

from collections.abc import Iterable
from itertools import chain, islice

from mac_artifact_check._evaluators.jvm.bounds import ARRAY_LENGTH
from mac_artifact_check._evaluators.jvm.jdk.containers import (
    COLLECTIONS,
    in_natural_order,
    items_of,
    listed,
    new_iterator,
    new_list,
    new_set,
)
from mac_artifact_check._evaluators.jvm.jdk.maps import new_map
from mac_artifact_check._evaluators.jvm.jdk.strings import join
from mac_artifact_check._evaluators.jvm.models import MODELS, Call, define, identity, returns
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    array,
    concat,
)

_STREAM, _OPTIONAL = "java/util/stream/Stream", "java/util/Optional"
_COLLECTOR = "java/util/stream/Collector"


def stream(items: Iterable[Value]) -> Instance:
    return Instance(_STREAM, list(items))


def _optional(call: Call, value: Value = None) -> Instance:
    if value is UNKNOWN:  # it may be null
        raise UndecidedError
    return Instance(_OPTIONAL, [] if value is None else [value])


def _filter(call: Call, this: Instance, test: Value) -> Instance:
    return Instance(this.type, [i for i in items_of(this) if call.machine.apply(test, "test", i)])


def _map(call: Call, this: Instance, function: Value) -> Instance:
    results = [call.machine.apply(function, "apply", item) for item in items_of(this)]
    return stream(results) if this.type == _STREAM else _optional(call, *results)


def _flat_map(call: Call, this: Instance, function: Value) -> Instance:
    parts = (items_of(call.machine.apply(function, "apply", item)) for item in items_of(this))
    return Instance(this.type, list(islice(chain.from_iterable(parts), ARRAY_LENGTH + 1)))


def _otherwise(call: Call, this: Instance, other: Value = None) -> Value:
    if items_of(this):
        return this.state[0]
    if call.name == "orElse":
        return other
    if call.name == "orElseGet":
        return call.machine.apply(other, "get")
    if other is not None and isinstance(thrown := call.machine.apply(other, "get"), Instance):
        raise ThrownError(thrown)
    raise ThrownError("java/util/NoSuchElementException")


def _collect(call: Call, this: Instance, collector: Instance) -> Value:
    name, *given = collector.state
    if name == "joining":
        separator, prefix, suffix = [*given, "", "", ""][:3]
        return concat([prefix, join(call, separator, items_of(this)), suffix])
    if name == "toMap":
        apply, items = call.machine.apply, items_of(this)
        return new_map(call, *(apply(part, "apply", item) for item in items for part in given[:2]))
    return (new_set if name == "toSet" else new_list)(items_of(this))


define(
    "java/util/ServiceLoader",
    {"findFirst": lambda call, this: Instance(_OPTIONAL, items_of(this)[:1])},
)
define(f"{COLLECTIONS} java/util/Arrays", {"stream": lambda call, this: stream(items_of(this))})
define(
    f"{_STREAM} {_OPTIONAL}",
    {
        "filter": _filter,
        "map": _map,
        "flatMap": _flat_map,
        "stream": lambda call, this: stream(items_of(this)),
        "forEach forEachOrdered ifPresent": MODELS["java/util/ArrayList", "forEach"],
    },
)
define(
    _STREAM,
    {
        "of empty": lambda call, *given: stream(listed(call, *given)),
        "concat": lambda call, first, second: stream(items_of(first) + items_of(second)),
        "sequential": identity,
        "close": returns(None),
        "distinct": lambda call, this: stream(new_set(items_of(this)).state),
        "sorted": lambda call, this: stream(in_natural_order(items_of(this))),
        "limit": lambda call, this, count: stream(items_of(this)[:count]),
        "skip": lambda call, this, count: stream(items_of(this)[count:]),
        "count": lambda call, this: len(items_of(this)),
        "iterator": lambda call, this: new_iterator(items_of(this)),
        "allMatch": lambda call, this, test: _filter(call, this, test).state == items_of(this),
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
    {
        "toList toUnmodifiableList toSet toMap joining": lambda call, *given: Instance(
            _COLLECTOR, (call.name, *given)
        )
    },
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
