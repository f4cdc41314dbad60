"""Arrays, lists and sets. Each keeps a Python list."""

from collections.abc import Iterable

from mac_artifact_check._evaluators.jvm.bounds import ARRAY_LENGTH
from mac_artifact_check._evaluators.jvm.models import (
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

COMPARATOR = "Ljava/util/Comparator;"  # it decides which keys are equal
ITERATOR = "java/util/Iterator"


def items_of(container: Value) -> list[Value]:
    is_modelled = isinstance(container, Instance) and isinstance(container.state, list)
    if not is_modelled or len(container.state) > ARRAY_LENGTH:
        raise UndecidedError
    return in_order(container)


def in_order(container: Instance) -> list[Value]:
    """Return the items or keys as an iterator gives them. Hashed ones stay as they were added."""
    items = list(container.state)
    return in_natural_order(items) if container.type.startswith("java/util/Tree") else items


def in_natural_order(items: list[Value]) -> list[Value]:
    if not all(isinstance(known(item), str | int) for item in items):
        raise UndecidedError
    return sorted(items)


def new_list(items: Iterable[Value]) -> Instance:
    return Instance("java/util/ArrayList", list(items))


def new_set(items: Iterable[Value]) -> Instance:
    return Instance("java/util/HashSet", list(dict.fromkeys(items)))


def new_iterator(items: Iterable[Value]) -> Instance:
    return Instance(ITERATOR, list(items)[::-1])


def listed(call: Call, *given: Value) -> list[Value]:
    """The arguments of a factory, whether they come one by one or in an array."""
    has_array = call.kinds and call.kinds[-1][0] == "["
    return [*given[:-1], *items_of(given[-1])] if has_array else list(given)


def _start(call: Call, this: Instance, source: Value = 0, *ignored: Value) -> None:
    this.state = UNKNOWN if COMPARATOR in call.kinds else []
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


def _set(call: Call, this: Instance, index: int, value: Value) -> Value:
    old, this.state[index] = _get(call, this, index), value
    return old


def _remove(call: Call, this: Instance, wanted: Value) -> Value:
    by_index = call.kinds == ("I",)
    index = wanted if by_index else _index(call, this, wanted)
    if index < 0 and not by_index:
        return False
    removed, items = _get(call, this, index), items_of(this)
    this.state = items[:index] + items[index + 1 :]
    return removed if by_index else True


def _take_first(call: Call, this: Instance) -> Value:
    return this.state.pop(0) if items_of(this) else None


def _next(call: Call, this: Instance) -> Value:
    if not this.state:
        raise ThrownError("java/util/NoSuchElementException")
    return this.state.pop()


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
        "getFirst": lambda call, this: _get(call, this, 0),
        "getLast": lambda call, this: _get(call, this, len(this.state) - 1),
        "set": _set,
        "remove": _remove,
        "poll pollFirst pop removeFirst": _take_first,
        "subList": lambda call, this, start, end: new_list(items_of(this)[start:end]),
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
        "next nextElement": _next,
    },
)
define("[", {"clone": lambda call, this: array(items_of(this))})
define("java/lang/System", {"arraycopy": _copy_into})
define("java/util/List", {"of": lambda call, *given: new_list(listed(call, *given))})
define(
    "java/util/Set java/util/EnumSet", {"of": lambda call, *given: new_set(listed(call, *given))}
)
define("java/util/EnumSet", {"noneOf": lambda call, kind: new_set([])})
define("java/util/List java/util/Set java/util/Map", {"copyOf": identity})
define(
    "java/util/Arrays",
    {
        "copyOfRange": lambda call, items, start, end: array(items_of(items)[start:end]),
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
        "unmodifiableList unmodifiableSet unmodifiableMap unmodifiableCollection": identity,
        "synchronizedList synchronizedSet synchronizedMap": identity,
        "newSetFromMap": lambda call, backing: new_set([]),
        "emptyEnumeration emptyIterator": lambda call: new_iterator([]),
        "enumeration": lambda call, items: new_iterator(items_of(items)),
        "reverse": lambda call, this: set_state(this, items_of(this)[::-1]),
        "sort": lambda call, this: set_state(this, in_natural_order(items_of(this))),
        "addAll": _add_all,
        "list": lambda call, enumeration: new_list(items_of(enumeration)[::-1]),
    },
)
