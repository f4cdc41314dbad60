"""Objects that hold one value: atomics, references and thread-local variables."""

from mac_artifact_check._evaluators.jvm.models import Call, define, in_package, set_state
from mac_artifact_check._evaluators.jvm.values import Instance, Value, known

_THREAD_LOCAL = "java/lang/ThreadLocal"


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
define(
    in_package("java/lang/ref", "WeakReference SoftReference"),
    {
        "<init>": lambda call, this, value, *queue: set_state(this, value),
        "get": lambda call, this: this.state,
    },
)


def _thread_local(call: Call, this: Instance) -> Value:
    if "value" not in this.fields:
        supplier, name = (this.state, "get") if this.state else (this, "initialValue")
        is_plain = supplier is this and this.type == _THREAD_LOCAL
        this.fields["value"] = None if is_plain else call.machine.apply(supplier, name)
    return this.fields["value"]


define(
    _THREAD_LOCAL,
    {
        "<init>": lambda call, this: None,
        "withInitial": lambda call, supplier: Instance(_THREAD_LOCAL, supplier),
        "get": _thread_local,
        "set": lambda call, this, value: this.fields.update(value=value),
    },
)
