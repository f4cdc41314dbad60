"""What `sys`, `os`, `platform` and `sysconfig` say on a clean computer."""

import struct
from typing import Any, NamedTuple

from mac_artifact_check._evaluators.python.computer import HOME, PREFIX
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.table import CONSTANTS, define
from mac_artifact_check._evaluators.python.values import UNKNOWN, Opaque, PyObject, PyValue


class _VersionInfo(NamedTuple):
    major: int
    minor: int
    micro: int = 5
    releaselevel: str = "final"
    serial: int = 0


class _PlatformUname(NamedTuple):
    system: str
    node: PyValue
    release: PyValue
    version: PyValue
    machine: str
    processor: str


class _OsUname(NamedTuple):
    sysname: str
    nodename: PyValue
    release: PyValue
    version: PyValue
    machine: str


def _environ(state: RunState) -> PyValue:
    """Holds no overrides: the user has set none of the variables that a loader may honour."""
    clean = {"PATH": f"{PREFIX}/bin:/usr/bin:/bin", "HOME": HOME, "USER": "user"}
    return state.current(state.process.setdefault("environ", clean))


def _getenv(state: RunState, key: PyValue, default: PyValue = None) -> PyValue:
    return state.call(state.attribute(_environ(state), "get"), key, default)


def _uname(state: RunState) -> _PlatformUname:
    host = state.computer.host
    return _PlatformUname(host.system, UNKNOWN, UNKNOWN, UNKNOWN, host.machine, host.processor)


def _mac_version(state: RunState) -> PyValue:
    host = state.computer.host
    return (UNKNOWN, ("", "", ""), host.machine) if host.is_mac else ("", ("", "", ""), "")


def _guess_macos(state: RunState) -> str:
    """An unknown string would also hide the system and the processor, which are known."""
    state.record.guessed = True
    return f"{state.computer.macos}.0"


def _description(state: RunState, *options: PyValue, **named: PyValue) -> str:
    host = state.computer.host
    if host.is_mac:
        return f"macOS-{_guess_macos(state)}-{host.machine}-{host.processor}-64bit"
    return f"Linux-6.8.0-{host.machine}-with-glibc2.39"


def _build_platform(state: RunState) -> str:
    host = state.computer.host
    system = f"macosx-{_guess_macos(state)}" if host.is_mac else "linux"
    return f"{system}-{host.machine}"


def _implementation(state: RunState) -> PyObject:
    name = state.computer.implementation.lower()
    return PyObject("namespace", {"name": name.replace("graalvm", "graalpy")})


def _version(state: RunState) -> str:
    name = state.computer.implementation
    return f"3.{state.computer.python}.5 (main)" + ("" if name == "CPython" else f"\n[{name}]")


def _scheme(state: RunState, *options: PyValue) -> dict[str, str]:
    site = state.computer.site_packages
    folders = {"purelib": site, "platlib": site, "stdlib": site.rpartition("/")[0]}
    return folders | {"scripts": f"{PREFIX}/bin", "data": PREFIX, "include": f"{PREFIX}/include"}


def _config_variable(state: RunState, name: str) -> PyValue:
    known = {"EXT_SUFFIX": state.computer.extension_suffixes[0], "SHLIB_SUFFIX": ".so"}
    return (known | {"EXE": "", "LIBDIR": f"{PREFIX}/lib"})[name]


def _is(value: Any) -> Any:
    return lambda state, *arguments, **named: value


def _size_of(state: RunState, kind: Opaque) -> PyValue:
    return 8 if kind.name in ("ctypes.c_void_p", "ctypes.c_voidp", "ctypes.c_size_t") else UNKNOWN


define(
    "sys",
    {
        "platform": lambda state: state.computer.host.platform,
        "version_info": lambda state: _VersionInfo(3, state.computer.python),
        "version": _version,
        "hexversion": lambda state: 0x030005F0 | state.computer.python << 16,
        "implementation": _implementation,
        "prefix exec_prefix base_prefix base_exec_prefix": _is(PREFIX),
        "executable": _is(f"{PREFIX}/bin/python"),
        "maxsize": _is(2**63 - 1),
        "byteorder": _is("little"),
        "path": lambda state: Opaque("sys.path", items=(state.computer.site_packages,)),
    },
    CONSTANTS,
)
define("os", {"environ": _environ, "name": _is("posix"), "linesep": _is("\n")}, CONSTANTS)
define(
    "os os.path",
    {"sep": _is("/"), "pathsep": _is(":"), "pardir": _is(".."), "curdir extsep": _is(".")},
    CONSTANTS,
)
define("typing", {"TYPE_CHECKING": _is(False)}, CONSTANTS)
define("re", {"I IGNORECASE": _is(2)}, CONSTANTS)
define(
    "importlib.machinery",
    {"EXTENSION_SUFFIXES": lambda state: state.computer.extension_suffixes},
    CONSTANTS,
)
define("os", {"getenv": _getenv, "uname": lambda state: _OsUname(*_uname(state)[:5])})
define(
    "platform",
    {
        "system": lambda state: state.computer.host.system,
        "machine": lambda state: state.computer.host.machine,
        "processor": lambda state: state.computer.host.processor,
        "architecture": _is(("64bit", "")),
        "uname": _uname,
        "mac_ver": _mac_version,
        "platform": _description,
        "libc_ver": lambda state: ("", "") if state.computer.host.is_mac else ("glibc", "2.39"),
        "python_implementation": lambda state: state.computer.implementation,
        "python_version": lambda state: f"3.{state.computer.python}.5",
        "python_version_tuple": lambda state: ("3", str(state.computer.python), "5"),
    },
)
define(
    "sysconfig",
    {
        "get_platform": _build_platform,
        "get_paths": _scheme,
        "get_path": lambda state, name, *options: _scheme(state)[name],
        "get_config_var": _config_variable,
    },
)
define("site", {"getsitepackages": lambda state: [state.computer.site_packages]})
define("distutils.sysconfig", {"get_python_lib": lambda state: state.computer.site_packages})
define(
    "struct", {"calcsize": lambda state, code: struct.calcsize(code) if len(code) < 3 else UNKNOWN}
)
define("ctypes", {"sizeof": _size_of})
