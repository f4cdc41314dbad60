"""Maps and properties. Each keeps a Python dict."""

from mac_artifact_check._evaluators.jvm.jdk.containers import (
    COMPARATOR,
    in_order,
    items_of,
    new_iterator,
    new_list,
    new_set,
)
from mac_artifact_check._evaluators.jvm.models import Call, define, in_package, set_state
from mac_artifact_check._evaluators.jvm.values import UNKNOWN, Instance, Value, known

_ENTRY = "java/util/Map$Entry"


def new_map(call: Call, *flat: Value) -> Instance:
    return Instance("java/util/HashMap", dict(zip(map(known, flat[::2]), flat[1::2], strict=True)))


def _entries(this: Instance) -> list[tuple[Value, Value]]:
    return [(key, this.state[key]) for key in in_order(this)]


def _get(call: Call, this: Instance, key: Value, default: Value = None) -> Value:
    if this.type == "java/util/Properties" and isinstance(key, str):
        call.world.properties_read.add(key)  # it may be the system's, or a copy of them
    return this.state.get(known(key), default)


def _put(call: Call, this: Instance, key: Value, value: Value) -> Value:
    old = this.state.get(known(key))
    if old is None or call.name != "putIfAbsent":
        this.state[key] = value
    return old


def _compute_if_absent(call: Call, this: Instance, key: Value, function: Value) -> Value:
    if known(key) not in this.state:
        this.state[key] = call.machine.apply(function, "apply", key)
    return this.state[key]


def _start_map(call: Call, this: Instance, source: Value = None, *ignored: Value) -> None:
    copies = call.kinds in (("Ljava/util/Map;",), ("Ljava/util/Properties;",))
    this.state = dict(_entries(source)) if copies else UNKNOWN if COMPARATOR in call.kinds else {}


def _map_of_entries(call: Call, entries: Instance) -> Instance:
    return new_map(call, *(part for entry in items_of(entries) for part in entry.state))


def _for_each_entry(call: Call, this: Instance, action: Value) -> None:
    for key, value in _entries(this):
        call.machine.apply(action, "accept", key, value)


define("java/util/Collections", {"emptyMap singletonMap": new_map})
define(
    "java/util/Map",
    {
        "of": new_map,
        "entry": lambda call, *pair: Instance(_ENTRY, pair),
        "ofEntries": _map_of_entries,
    },
)
define(
    in_package(
        "java/util",
        "HashMap LinkedHashMap TreeMap EnumMap Hashtable WeakHashMap IdentityHashMap Properties "
        "concurrent/ConcurrentHashMap",
    ),
    {
        "<init>": _start_map,
        "get getOrDefault getProperty": _get,
        "put putIfAbsent setProperty": _put,
        "putAll": lambda call, this, other: this.state.update(_entries(other)),
        "forEach": _for_each_entry,
        "computeIfAbsent": _compute_if_absent,
        "remove": lambda call, this, key: this.state.pop(known(key), None),
        "containsKey": lambda call, this, key: known(key) in this.state,
        "size": lambda call, this: len(this.state),
        "isEmpty": lambda call, this: not this.state,
        "clear": lambda call, this: set_state(this, {}),
        "clone": lambda call, this: Instance(this.type, dict(_entries(this))),
        "keySet stringPropertyNames": lambda call, this: new_set(in_order(this)),
        "keys propertyNames": lambda call, this: new_iterator(in_order(this)),
        "values": lambda call, this: new_list(value for _, value in _entries(this)),
        "entrySet": lambda call, this: new_set(Instance(_ENTRY, e) for e in _entries(this)),
    },
)
define(
    _ENTRY,
    {"getKey": lambda call, this: this.state[0], "getValue": lambda call, this: this.state[1]},
)
