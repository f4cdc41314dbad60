"""Finds and imports modules as Python's import system does."""

import re
import sys

from mac_artifact_check._evaluators.python.computer import Computer, Loading
from mac_artifact_check._evaluators.python.record import Act
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.values import UNKNOWN, Opaque, PyClass, PyModule, PyValue

_WINDOWS_ONLY = {"winreg", "_winreg", "msvcrt", "_winapi", "winsound", "nt"}
_ANY_EXTENSION = re.compile(r"(?:\.[\w-]+)?\.(?:so|pyd)")
# These stand for the standard library's own, under the names that older Pythons need.
_BACKPORTS = {
    "importlib_resources": "importlib.resources",
    "importlib_metadata": "importlib.metadata",
    "typing_extensions": "typing",
}
_LOADING_TOOLS = ("pkg_resources", "cffi", "_cffi_backend")  # they hold no library of the wheel's


def find_in(computer: Computer, folder: str, leaf: str) -> tuple[str, str] | None:
    """Returns a module's file and, for a package, its folder. A namespace package has no file."""
    for stem, package in (
        (f"{folder}/{leaf}/__init__", f"{folder}/{leaf}"),
        (f"{folder}/{leaf}", ""),
    ):
        for suffix in (*computer.extension_suffixes, ".py"):
            # Import heeds letter case even on a disk that does not.
            if f"{stem.removeprefix(folder)}." in (file := computer.find(stem + suffix) or ""):
                return file, package
    is_folder = computer.disk.children(f"{folder}/{leaf}") is not None
    return ("", f"{folder}/{leaf}") if is_folder else None


def locate(state: RunState, name: str) -> PyModule | None:
    """Returns an installed module without importing it."""
    if name in state.modules:
        return state.modules[name]
    state.spend(8)
    parent, _, leaf = name.rpartition(".")
    if name.partition(".")[0] in sys.stdlib_module_names or (
        not leaf.replace("-", "_").isalnum() and (not f"_{leaf}".isidentifier())
    ):
        return None
    folder = "/".join(filter(None, [state.computer.site_packages, *parent.split(".")]))
    if not (found := find_in(state.computer, folder, leaf)):
        return None
    module = PyModule(name, *found)
    package = name if module.folder else parent
    module.names = {"__name__": name, "__package__": package, "__file__": module.file or None}
    if module.folder:
        module.names["__path__"] = [module.folder]
    return module


def import_module(state: RunState, name: str) -> PyValue:
    """Imports a dotted name and its parents. Another distribution's module is opaque."""
    module: PyValue = None
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        parent, module = module, locate(state, ".".join(parts[:depth]))
        if module is None:
            if parent is None or not parent.file:  # a namespace is shared between distributions
                return _foreign(state, name)
            return missing_module(state, parent, parts[depth - 1])
        if module.name not in state.modules:
            start(state, module)
    return module


def start(state: RunState, module: PyModule) -> None:
    if module.file:
        failed = state.computer.load(module.file) is Loading.FAILS
        state.note(Act.IMPORTS, module.file, failed=failed)
        if failed and module.file.endswith(".py"):
            kinds = state.computer.source_errors
            raise state.error(PyClass(kinds[0].__name__, [*kinds], {}))
        if failed:
            raise state.error(ImportError)
        if module.file.endswith(".py"):
            state.run_module(module)
            return
        state.process["extension"] = True
    module.partial = True
    state.modules[module.name] = module


def _foreign(state: RunState, name: str) -> Opaque:
    top, dot, rest = name.partition(".")
    if top in _WINDOWS_ONLY:
        raise state.error(ModuleNotFoundError)
    if top in sys.stdlib_module_names:
        return Opaque(name)
    if top in _BACKPORTS:
        return Opaque(_BACKPORTS[top] + dot + rest)
    state.note(Act.USES_PACKAGE, top)
    if state.guards and not state.computer.required(top):
        state.may_raise(ModuleNotFoundError)
    return Opaque(name, "" if top in _LOADING_TOOLS else top)


def missing_module(state: RunState, package: PyModule, leaf: str) -> PyValue:
    """Fails the import of a submodule that has no file, unless something may supply it."""
    name = f"{package.name}.{leaf}"
    if state.computer.supplies_modules:
        return UNKNOWN
    siblings = state.computer.names_in(package.folder) or [] if package.folder else []
    state.spend(len(siblings) // 16)
    endings = [each.removeprefix(leaf) for each in siblings if each.startswith(f"{leaf}.")]
    # A build for another Python or platform is the business of the rules about binaries.
    described = any(end == ".pyc" or _ANY_EXTENSION.fullmatch(end) for end in endings)
    described |= ".pyi" in endings and state.computer.has_native_code
    if package.waiting and not described:
        state.wake(package)
    own_path = state.current(package.names.get("__path__"))
    altered = state.imports_altered or state.process.get("extension") or package.partial
    if described or altered or own_path != [package.folder]:
        state.may_raise(ImportError)
        return UNKNOWN
    state.note(Act.LACKS_MODULE, name, found=False, failed=True)
    raise state.error(ModuleNotFoundError)
