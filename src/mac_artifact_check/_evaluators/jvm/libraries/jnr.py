"""jnr-ffi's LibraryLoader, which opens its library from classes that it generates as it runs."""

from mac_artifact_check._evaluators.jvm.models import REPLACED, Call, define, identity
from mac_artifact_check._evaluators.jvm.values import UNKNOWN, Instance, Value

_LOADER = "jnr/ffi/LibraryLoader"


def _open(call: Call, this: Value, *names: Value) -> Value:
    for name in names:
        call.world.open_library(call.machine.text(name))
    return this if call.name == "library" else UNKNOWN


REPLACED.add(_LOADER)
define(
    _LOADER,
    {
        "create": lambda call, interface: Instance(_LOADER),
        "library load": _open,
        "search option mapper map convention failImmediately searchDefault": identity,
    },
)
