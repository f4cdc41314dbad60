"""Opening libraries through ctypes, cffi or a framework's loader, and starting programs."""

import posixpath
from functools import partial
from pathlib import PurePosixPath

from mac_artifact_check._evaluators.python.computer import PREFIX, Loading
from mac_artifact_check._evaluators.python.operations import is_plain, iterate, sure_item
from mac_artifact_check._evaluators.python.record import Act
from mac_artifact_check._evaluators.python.state import Raised, RunState
from mac_artifact_check._evaluators.python.stdlib.files import (
    absolute,
    as_text,
    hand_over,
    is_absent,
)
from mac_artifact_check._evaluators.python.stdlib.table import CONSTANTS, Model, define
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    Opaque,
    PyObject,
    PyValue,
    derived,
    is_sequence,
)

# Methods that open the path that they are given, whichever object they are called on: cffi's,
# PyTorch's and TensorFlow's.
_LOADER_METHODS = {"dlopen", "load_library", "load_op_library", "LoadLibrary"}


def loader_called(name: str) -> Model | None:
    method = name.rpartition(".")[2]
    return (
        _sqlite_load if method == "load_extension" else _load if method in _LOADER_METHODS else None
    )


def _load(state: RunState, name: PyValue = None, *mode: PyValue, **options: PyValue) -> PyValue:
    if name is None:
        return PyObject("CDLL", {"_name": ""})
    if not isinstance(name, str | bytes | PurePosixPath):
        for option in name.options if isinstance(name, Opaque) else ():
            state.perhaps(partial(_load, state, option))
        state.note(Act.LOADS_UNKNOWN, derived(name).package)
        state.may_raise(OSError)
        return Opaque("ctypes.CDLL()")
    asked = as_text(name)
    # dyld looks for a bare name in the working folder too. Linux does not.
    path = absolute(state, asked) if "/" in asked or state.computer.host.is_mac else asked
    file = state.computer.find(path) or _already_open(state, asked)
    subject = file or (path if "/" in asked and not asked.startswith("@") else asked)
    if not file and subject.startswith(PREFIX):
        result = Loading.FAILS if is_absent(state, path) else Loading.UNKNOWN
    else:
        result = state.computer.load(subject)
    failed = result in (Loading.FAILS, Loading.ABORTS)
    state.note(Act.LOADS, subject, found=bool(file), failed=failed)
    if failed:
        raise Raised(PyObject(OSError), state.chain, fatal=result is Loading.ABORTS)
    if result is Loading.UNKNOWN:
        state.may_raise(OSError)
    state.process[f"open {posixpath.basename(subject)}"] = file
    return PyObject("CDLL", {"_name": subject})


def _already_open(state: RunState, asked: str) -> str | None:
    file: str | None = state.process.get(f"open {asked.removeprefix('@rpath/')}")
    return file


def function_of(state: RunState, library: PyObject, name: str) -> PyValue:
    opened = library.names.get("_name")
    if not isinstance(opened, str) or state.computer.has_function(opened, name):
        return Opaque(f"CDLL.{name}")
    state.note(Act.LACKS_FUNCTION, name, found=False, failed=True)
    return UNBOUND


def _function_by_key(state: RunState, library: PyObject, name: str) -> PyValue:
    if (function := function_of(state, library, as_text(name))) is UNBOUND:
        raise state.error(AttributeError)
    return function


def _find_library(state: RunState, name: str) -> PyValue:
    """Finds only the system's libraries, and a file that is named by its whole path."""
    if not state.computer.host.is_mac:
        return UNKNOWN if name in ("c", "m", "dl", "pthread") else None
    if (name := as_text(name)).startswith("/"):
        return next((p for p in (name, f"{name}.dylib") if state.computer.find(p)), None)
    if any(key.startswith("DYLD_") for key in state.process.get("environ", ())):
        return UNKNOWN
    framework = f"/System/Library/Frameworks/{name}.framework/{name}"
    for path in (
        f"/usr/lib/lib{name}.dylib",
        f"/usr/lib/{name}.dylib",
        f"/usr/lib/{name}",
        framework,
    ):
        if state.computer.load(path) in (Loading.WORKS, Loading.ABORTS):
            return path
    return None


def _numpy_load(state: RunState, name: str, folder: PyValue) -> PyValue:
    endings = [""] if "." in name else [".dylib", ".so"] if state.computer.host.is_mac else [".so"]
    if state.computer.find(base := absolute(state, folder)):
        base = posixpath.dirname(base)
    paths = [f"{base}/{name}{ending}" for ending in endings]
    return _load(state, next((path for path in paths if state.computer.find(path)), paths[0]))


def _sqlite_load(state: RunState, path: PyValue, *entry: PyValue, **named: PyValue) -> PyValue:
    """SQLite adds the system's ending to a path that names no file."""
    if not isinstance(path, str | PurePosixPath) or not str(path).startswith(PREFIX):
        state.may_raise()  # other packages have methods of this name too
        return UNKNOWN
    if not (state.computer.find(str(path)) or str(path).endswith((".dylib", ".so"))):
        path = f"{path}.dylib" if state.computer.host.is_mac else f"{path}.so"
    return _load(state, path)


def _start(state: RunState, args: PyValue, *rest: PyValue, **options: PyValue) -> PyValue:
    program = args
    if is_sequence(args) or (isinstance(args, Opaque) and args.items):
        program = sure_item(next(iterate(state, args), None))
    state.may_raise()
    is_path = isinstance(program, str | PurePosixPath)
    if is_path and str(program).startswith(PREFIX) and program != f"{PREFIX}/bin/python":
        path = absolute(state, program)
        file = state.computer.find(path)
        missing = not file and " " not in path and is_absent(state, path)
        failed = state.computer.load(file) is Loading.FAILS if file else missing
        state.note(Act.STARTS, file or path, found=bool(file), failed=failed)
        if failed:
            raise state.error(OSError if file else FileNotFoundError)
        return UNKNOWN
    # It may build or download what is missing, if it is Python or is told where to work.
    is_shell_line = isinstance(args, str) and PREFIX in args
    is_told = is_shell_line or str(state.process["cwd"]).startswith(PREFIX)
    is_unknown = not is_path or not is_plain(state, args, *rest)
    if is_told or is_unknown or program == f"{PREFIX}/bin/python":
        state.written.append(PREFIX)
    for given in (args, options.get("cwd")):
        hand_over(state, given)
    return UNKNOWN


def _which(state: RunState, name: str, **options: PyValue) -> PyValue:
    path = name if "/" in name else f"{PREFIX}/bin/{name}"
    return path if state.computer.find(path) and not options else UNKNOWN


define("ctypes", {"CDLL PyDLL cdll.LoadLibrary pydll.LoadLibrary": _load})
define("ctypes", {"cdll": lambda state: Opaque("ctypes.cdll")}, CONSTANTS)  # for `import *`
define("ctypes", {"util": lambda state: Opaque("ctypes.util")}, CONSTANTS)
define("ctypes.util", {"find_library": _find_library})
define("CDLL", {"__getitem__": _function_by_key})
define("numpy.ctypeslib", {"load_library": _numpy_load})
define("subprocess", {"run call check_call check_output Popen": _start})
define("os", {"execv execve execvp execvpe execl execlp system": _start})
define("shutil", {"which": _which})
