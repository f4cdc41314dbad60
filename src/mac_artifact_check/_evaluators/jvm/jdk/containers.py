"""Arrays, lists, sets and maps. A list or set keeps a Python list, and a map a dict."""

from collections.abc import Iterable

from mac_artifact_check._evaluators.jvm.bounds import ARRAY_LENGTH
from mac_artifact_check._evaluators.jvm.jdk.table import (
    Call,
    define,
    identity,
    in_package,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    array,
    known,
)

_ENTRY = "java/util/Map$Entry"
_COMPARATOR = "Ljava/util/Comparator;"  # it decides which keys are equal
ITERATOR = "java/util/Iterator"


def items_of(container: Value) -> list[Value]:
    if not isinstance(container.state, list) or len(container.state) > ARRAY_LENGTH:
        raise UndecidedError
    return list(container.state)


def new_list(items: Iterable[Value]) -> Instance:
    return Instance("java/util/ArrayList", list(items))


def new_set(items: Iterable[Value]) -> Instance:
    return Instance("java/util/HashSet", list(dict.fromkeys(items)))


def new_iterator(items: Iterable[Value]) -> Instance:
    return Instance(ITERATOR, list(items)[::-1])


def _listed(call: Call, *given: Value) -> list[Value]:
    """The arguments of a factory, whether they come one by one or in an array."""
    return items_of(given[0]) if call.kinds[:1] and call.kinds[0][0] == "[" else list(given)


def _start(call: Call, this: Instance, source: Value = 0, *ignored: Value) -> None:
    this.state = UNKNOWN if _COMPARATOR in call.kinds else []
    if call.kinds == ("Ljava/util/Collection;",):
        _add_all(call, this, source)


def _add_all(call: Call, this: Instance, source: Value) -> bool:
    before, items = len(this.state), this.state + items_of(source)
    this.state = list(dict.fromkeys(items)) if this.type.endswith("Set") else items
    return len(this.state) > before


def _add(call: Call, this: Instance, *arguments: Value) -> bool:
    if call.name in ("addFirst", "push") or len(arguments) == 2:
        this.state.insert(arguments[0] if len(arguments) == 2 else 0, arguments[-1])
        return True
    return _add_all(call, this, array(arguments))


def _index(call: Call, this: Instance, wanted: Value) -> int:
    items = items_of(this)
    if known(wanted) in items:
        return items.index(wanted)
    # An object of the jar's own may have an equals of its own.
    if isinstance(wanted, Instance) and wanted.state is None and items:
        raise UndecidedError
    list(map(known, items))
    return -1


def _get(call: Call, this: Instance, index: int) -> Value:
    if not 0 <= index < len(this.state):
        raise ThrownError("java/lang/IndexOutOfBoundsException")
    return items_of(this)[index]


def _for_each(call: Call, this: Instance, action: Value) -> None:
    for item in items_of(this):
        call.machine.apply(action, "accept", item)


def _copy_into(call: Call, source: Value, start: int, target: Value, at: int, length: int) -> None:
    old, target.state = target.state, UNKNOWN
    items = (
        items_of(source)[start : start + length]
        if source is not target
        else old[start : start + length]
    )
    target.state = old[:at] + items + old[at + len(items) :]


def _to_array(call: Call, this: Instance, target: Value = None) -> Instance:
    if isinstance(target, Instance) and target.type == "[" and len(target.state) == len(this.state):
        return set_state(target, items_of(this))
    return array(items_of(this))


COLLECTIONS = in_package(
    "java/util",
    "ArrayList LinkedList Vector ArrayDeque HashSet LinkedHashSet TreeSet "
    "concurrent/CopyOnWriteArrayList concurrent/CopyOnWriteArraySet ServiceLoader",
)
define(
    COLLECTIONS,
    {
        "<init>": _start,
        "add addLast addFirst addElement offer push": _add,
        "addAll": _add_all,
        "clear": lambda call, this: set_state(this, []),
        "get elementAt": _get,
        "size": lambda call, this: len(this.state),
        "isEmpty": lambda call, this: not this.state,
        "contains": lambda call, this, wanted: _index(call, this, wanted) >= 0,
        "indexOf": _index,
        "iterator elements": lambda call, this: new_iterator(items_of(this)),
        "toArray": _to_array,
        "forEach": _for_each,
    },
)
define(
    ITERATOR,
    {
        "hasNext hasMoreElements": lambda call, this: bool(this.state),
        "next nextElement": lambda call, this: this.state.pop(),
    },
)
define("[", {"clone": lambda call, this: array(items_of(this))})
define("java/lang/System", {"arraycopy": _copy_into})
define("java/util/List", {"of": lambda call, *given: new_list(_listed(call, *given))})
define(
    "java/util/Set java/util/EnumSet", {"of": lambda call, *given: new_set(_listed(call, *given))}
)
define("java/util/List java/util/Set java/util/Map", {"copyOf": identity})
define(
    "java/util/Arrays",
    {
        "asList": lambda call, items: new_list(items_of(items)),
        "copyOf": lambda call, items, length: array(
            items_of(items)[:length] + [None] * (min(length, ARRAY_LENGTH) - len(items.state))
        ),
    },
)
define(
    "java/util/Collections",
    {
        "emptyList singletonList": lambda call, *items: new_list(items),
        "emptySet singleton": lambda call, *items: new_set(items),
        "emptyMap singletonMap": lambda call, *pair: _new_map(call, *pair),
        "unmodifiableList unmodifiableSet unmodifiableMap unmodifiableCollection": identity,
        "synchronizedList synchronizedSet synchronizedMap": identity,
        "newSetFromMap": lambda call, backing: new_set([]),
        "addAll": _add_all,
        "list": lambda call, enumeration: new_list(items_of(enumeration)[::-1]),
    },
)


def _new_map(call: Call, *flat: Value) -> Instance:
    return Instance("java/util/HashMap", dict(zip(map(known, flat[::2]), flat[1::2], strict=True)))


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
    this.state = {**source.state} if copies else UNKNOWN if _COMPARATOR in call.kinds else {}


def _map_of_entries(call: Call, entries: Instance) -> Instance:
    return _new_map(call, *(part for entry in items_of(entries) for part in entry.state))


def _for_each_entry(call: Call, this: Instance, action: Value) -> None:
    for key, value in list(this.state.items()):
        call.machine.apply(action, "accept", key, value)


define(
    "java/util/Map",
    {
        "of": _new_map,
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
        "get getOrDefault getProperty": lambda call, this, key, default=None: this.state.get(
            known(key), default
        ),
        "put putIfAbsent setProperty": _put,
        "putAll": lambda call, this, other: this.state.update({**other.state}),
        "forEach": _for_each_entry,
        "computeIfAbsent": _compute_if_absent,
        "remove": lambda call, this, key: this.state.pop(known(key), None),
        "containsKey": lambda call, this, key: known(key) in this.state,
        "size": lambda call, this: len(this.state),
        "isEmpty": lambda call, this: not this.state,
        "keySet stringPropertyNames": lambda call, this: new_set(this.state),
        "values": lambda call, this: new_list(this.state.values()),
        "entrySet": lambda call, this: new_set(Instance(_ENTRY, e) for e in this.state.items()),
    },
)
define(
    _ENTRY,
    {"getKey": lambda call, this: this.state[0], "getValue": lambda call, this: this.state[1]},
)
