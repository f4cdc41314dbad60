"""The ways in which code finds its own files: importlib, pkg_resources, inspect, configparser."""

import posixpath
from pathlib import PurePosixPath

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.finder import find_in, import_module, locate, start
from mac_artifact_check._evaluators.python.operations import is_plain
from mac_artifact_check._evaluators.python.record import Act
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.files import absolute, as_text
from mac_artifact_check._evaluators.python.stdlib.table import define
from mac_artifact_check._evaluators.python.values import (
    UNBOUND,
    UNKNOWN,
    NotModelledError,
    Opaque,
    PyModule,
    PyObject,
    PyValue,
    derived,
)

_CONFIG_ERROR = Opaque("configparser.Error")


def _other_package(state: RunState, name: str) -> Opaque:
    state.note(Act.USES_PACKAGE, top := as_text(name).partition(".")[0])
    state.may_raise()
    return Opaque(package=top)


def _resource(state: RunState, anchor: PyValue, *parts: str) -> PyValue:
    module = locate(state, anchor) if isinstance(anchor, str) else anchor
    if isinstance(module, PyModule):
        return PurePosixPath(module.folder or posixpath.dirname(module.file), *parts[:16])
    return _other_package(state, anchor) if module is None else derived(anchor)


def _resource_filename(state: RunState, anchor: PyValue, name: str) -> PyValue:
    path = _resource(state, anchor, as_text(name).lstrip("/"))
    return path if isinstance(path, Opaque) else str(path)


def _absolute_name(name: str, package: PyValue) -> str:
    rest = as_text(name).lstrip(".")
    if rest == name:
        return name
    base = as_text(package).rsplit(".", len(name) - len(rest) - 1)[0]
    return f"{base}.{rest}" if rest else base


def _import_module(state: RunState, name: PyValue, package: PyValue = None) -> PyValue:
    if not isinstance(name, str):
        state.may_raise(ImportError)
        return UNKNOWN
    return import_module(state, _absolute_name(name, package))


def _dunder_import(state: RunState, name: PyValue, *rest: PyValue, **named: PyValue) -> PyValue:
    if len(rest) > 3 or "level" in named:
        raise NotModelledError
    module = _import_module(state, name)
    return module if len(rest) > 2 or named else import_module(state, name.partition(".")[0])


def _spec(name: PyValue, file: PyValue, folder: str = "") -> PyObject:
    locations = [folder] if folder else None
    fields = {"name": name, "origin": file or None, "submodule_search_locations": locations}
    return PyObject("ModuleSpec", fields | {"loader": UNKNOWN})


def _find_spec(state: RunState, name: str, package: PyValue = None) -> PyValue:
    name = _absolute_name(name, package)
    if module := locate(state, name):
        return _spec(name, module.file, module.folder)
    return None if locate(state, name.partition(".")[0]) else _other_package(state, name)


def _find_beside(state: RunState, finder: PyObject, name: str) -> PyValue:
    folder = absolute(state, finder.names["path"])
    if found := find_in(state.computer, folder, as_text(name).rpartition(".")[2]):
        return _spec(name, *found)
    state.note(Act.LISTS, folder)
    return None


def _module_from_spec(state: RunState, spec: PyObject) -> PyValue:
    """Creating an extension module is what loads its file."""
    file = state.computer.find(absolute(state, spec.names["origin"]))
    if file and not file.endswith(".py"):
        start(state, PyModule(file, file, ""))
    state.imports_altered = True
    return UNKNOWN


def _source_file(state: RunState, thing: PyValue) -> PyValue:
    if isinstance(thing, Opaque) and thing.name == "inspect.currentframe()":
        return state.lines[-1][0]
    return thing.file if isinstance(thing, PyModule) else thing.scope.module.file


def _config_read(state: RunState, parser: PyObject, path: PyValue, **codec: PyValue) -> None:
    before = parser.names["text"]
    state.store(parser.names, "text", UNKNOWN)
    file = state.computer.find(absolute(state, path))
    text = state.computer.read(file) if file else ""
    if isinstance(before, str) and text is not None and len(before + text) <= bounds.STRING_LENGTH:
        state.store(parser.names, "text", f"{before}\n{text}")


def _config_get(
    state: RunState, parser: PyObject, section: str, key: str, fallback: PyValue = UNBOUND
) -> PyValue:
    import configparser

    text, defaults = parser.names["text"], parser.names["defaults"]
    if not is_plain(state, text, defaults, section, key):
        raise NotModelledError
    state.spend(len(text) // 16)
    real = configparser.RawConfigParser(defaults)
    try:
        real.read_string(text)
        values = dict(real.items(section))
        value = values[key.lower()]
    except (configparser.Error, KeyError):
        if fallback is UNBOUND:
            raise state.error(_CONFIG_ERROR) from None
        return fallback
    # One round of interpolation: the real one nests, and can grow without limit.
    if value.count("%") > 16 or any("%" in values[n] for n in values if f"%({n})s" in value):
        raise NotModelledError
    for name, replacement in values.items():
        value = value.replace(f"%({name})s", replacement)
    return value


define(
    "importlib.resources",
    {"files path": _resource, "as_file": lambda state, path: path},
)
define("pkg_resources", {"resource_filename": _resource_filename})
define("importlib.metadata", {"distribution files": _other_package})
define("importlib", {"import_module": _import_module})
define("builtins", {"__import__": _dunder_import})
define(
    "importlib.util",
    {
        "find_spec": _find_spec,
        "spec_from_file_location": lambda state, name, file, **options: _spec(name, file),
        "module_from_spec": _module_from_spec,
    },
)
define(
    "importlib.machinery",
    {"FileFinder": lambda state, path, *loaders: PyObject("FileFinder", {"path": path})},
)
define("FileFinder", {"find_spec": _find_beside})
define("inspect", {"getfile getsourcefile getabsfile": _source_file})
define(
    "configparser",
    {
        "ConfigParser SafeConfigParser": lambda state, defaults=None: PyObject(
            "ConfigParser", {"defaults": defaults, "text": ""}
        )
    },
)
define("ConfigParser", {"read": _config_read, "get": _config_get})
