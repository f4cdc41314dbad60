"""Properties, the environment, loading, and the few programs that loaders ask about the host."""

from mac_artifact_check._evaluators.jvm.hosts import JAVA_RELEASE
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of
from mac_artifact_check._evaluators.jvm.jdk.resources import text_stream
from mac_artifact_check._evaluators.jvm.models import (
    LOADS,
    Call,
    define,
    identity,
    returns,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    UNKNOWN,
    Instance,
    Static,
    ThrownError,
    Value,
    concat,
    known,
)

_RUNTIME, _PROCESS = "java/lang/Runtime", "java/lang/Process"


def _get_property(call: Call, name: Value, default: Value = None) -> Value:
    call.world.properties_read.add(known(name))
    return call.world.properties.get(name, default)


def _all_properties(call: Call) -> Instance:
    return Instance("java/util/Properties", call.world.properties)


def _set_property(call: Call, name: Value, value: Value = None) -> Value:
    old = call.world.properties.pop(known(name), None)
    if value is not None:
        call.world.properties[name] = value
    return old


def _load(call: Call, *arguments: Value) -> None:
    call.world.load(call.machine.text(arguments[-1]))


def _load_library(call: Call, *arguments: Value) -> None:
    call.world.load_library(call.machine.text(arguments[-1]))


def _exit(call: Call, *arguments: Value) -> None:
    """The run goes on: a check of the user's setup would otherwise hide all that follows it."""
    if isinstance(status := arguments[-1], int) and status:
        call.machine.budget.spend(4 * len(call.machine.callers))
        call.machine.exits.add((status, *call.machine.callers))


def _lookup(call: Call, library: Value, arena: Value) -> Value:
    """A bare name may be one of the system's libraries. A failure is no UnsatisfiedLinkError."""
    name = call.machine.text(library)
    try:
        (call.world.load if "/" in name or HOLE in name else call.world.open_library)(name)
    except ThrownError:
        message = concat(["Cannot open library: ", name])
        raise ThrownError(Instance("java/lang/IllegalArgumentException", message)) from None
    return UNKNOWN


def _start(call: Call, command: Value) -> Value:
    """Only `uname` is answered."""
    words = command.split() if isinstance(command, str) else items_of(command)
    host = call.world.host
    kernel = "Darwin" if host.is_mac else "Linux"
    answers = {"": kernel, "-s": kernel, "-o": kernel, "-m": host.machine}
    if not (words and words[0].endswith("uname") and "".join(map(known, words[1:])) in answers):
        return UNKNOWN
    call.world.properties_read.add("os.arch")
    return Instance(_PROCESS, answers["".join(words[1:])] + "\n")


define(
    "java/lang/System",
    {
        "getProperty": _get_property,
        "getProperties": _all_properties,
        "setProperty clearProperty": _set_property,
        "getenv": lambda call, *name: None if name else Instance("java/util/HashMap", {}),
        "getSecurityManager console": returns(None),
        "lineSeparator": returns("\n"),
        "mapLibraryName": lambda call, name: concat(
            [call.world.host.library_name(call.machine.text(name))]
        ),
        "nanoTime currentTimeMillis": lambda call: int(call.world.random_name()) * 1000,
    },
)
define(
    f"java/lang/System {_RUNTIME}",
    {"load": _load, "loadLibrary": _load_library, "exit halt": _exit},
)
define("java/lang/foreign/SymbolLookup", {"libraryLookup": _lookup})
LOADS["java/lang/System"] = LOADS[_RUNTIME] = ("load", "loadLibrary")
LOADS["java/lang/foreign/SymbolLookup"] = ("libraryLookup",)
define(
    _RUNTIME,
    {
        "getRuntime": lambda call: Instance(_RUNTIME),
        "version": lambda call: Instance(f"{_RUNTIME}$Version"),
        "exec": lambda call, this, command: _start(call, command),
        "availableProcessors": returns(8),
    },
)
define(f"{_RUNTIME}$Version", {"feature major": returns(JAVA_RELEASE)})
define(
    "java/lang/ProcessBuilder",
    {
        "<init> command": lambda call, this, command: set_state(this, command),
        "redirectErrorStream": identity,
        "start": lambda call, this: _start(call, this.state),
    },
)
define(
    _PROCESS,
    {
        "getInputStream": lambda call, this: text_stream(this.state),
        "waitFor exitValue": lambda call, this, *timeout: 1 if timeout else 0,
    },
)
define(
    "java/security/AccessController",
    {"doPrivileged": lambda call, action, *context: call.machine.apply(action, "run")},
)
define(
    "java/lang/management/OperatingSystemMXBean",
    {
        "getName getArch getVersion": lambda call, this: _get_property(
            call, f"os.{call.name[3:].lower()}"
        )
    },
)
define("java/nio/ByteOrder", {"nativeOrder": returns(Static("LITTLE_ENDIAN"))})
define(
    "java/util/UUID",
    {
        "randomUUID": lambda call: Instance("java/util/UUID", call.world.random_name()),
        "toString": lambda call, this: this.state if isinstance(this.state, str) else HOLE,
    },
)
