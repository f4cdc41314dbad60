"""The table of modelled functions and constants, by dotted name."""

from collections.abc import Callable, Mapping

from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.values import UNBOUND, Opaque, PyValue

Model = Callable[..., PyValue]  # takes the state, and then what the real function takes
FUNCTIONS: dict[str, Model] = {}
CONSTANTS: dict[str, Model] = {}
PROPERTIES: dict[str, Model] = {}  # of a modelled class, and so given the instance
_ALIASES = {"posixpath": "os.path", "os.sys": "sys", "os.path.os": "os", "io.open": "builtins.open"}
_ABSENT = {
    *("sys.frozen", "sys._MEIPASS", "sys.real_prefix", "sys.pypy_version_info"),
    *("sys.getwindowsversion", "sys.getandroidapilevel", "sys.gettotalrefcount"),
    *("os.add_dll_directory", "ctypes.windll", "ctypes.WinDLL"),
}


def define(owner: str, models: Mapping[str, Model], table: dict[str, Model] = FUNCTIONS) -> None:
    """Adds models to a table. Each key, and the owner, may list several names."""
    for names, model in models.items():
        table.update({f"{o}.{name}": model for o in owner.split() for name in names.split()})


def is_modelled(name: str) -> bool:
    return name in FUNCTIONS or name in CONSTANTS


def external(state: RunState, name: str, package: str = "") -> PyValue:
    """Returns what a dotted name outside the wheel stands for."""
    owner, _, member = name.partition(".")
    if name in _ABSENT or (owner == "builtins" and member.isupper() and not state.imports_altered):
        return UNBOUND
    if name in CONSTANTS:
        return CONSTANTS[name](state)
    return Opaque(_ALIASES.get(name, name), package)
