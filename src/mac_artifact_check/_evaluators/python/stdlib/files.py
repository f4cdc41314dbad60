"""`os.path`, `pathlib` and `glob`, over the installed files."""

import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from mac_artifact_check._evaluators.python.computer import HOME, PREFIX
from mac_artifact_check._evaluators.python.operations import is_plain, over_options, really
from mac_artifact_check._evaluators.python.record import Act
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.table import PROPERTIES, Model, define
from mac_artifact_check._evaluators.python.stdlib.text import matches_glob
from mac_artifact_check._evaluators.python.values import (
    UNKNOWN,
    NotModelledError,
    Opaque,
    PyIterator,
    PyObject,
    PyValue,
    is_sequence,
)


def as_text(path: PyValue) -> str:
    if not isinstance(path, str | bytes | PurePosixPath):
        raise NotModelledError
    return path.decode(errors="replace") if isinstance(path, bytes) else str(path)


def absolute(state: RunState, path: PyValue) -> str:
    if path is None:
        raise state.error(TypeError)
    text = as_text(path)
    state.spend(2 + len(text) // 256)
    return posixpath.normpath(
        text if text.startswith("/") else f"{as_text(state.process['cwd'])}/{text}"
    )


def is_absent(state: RunState, path: str) -> bool:
    """Says whether a path that is not installed surely does not exist."""
    state.spend(len(state.written) // 8)
    made = any(f"{path}/".startswith(f"{each}/") for each in state.written)
    return not made and state.computer.surely_lacks(path)


def hand_over(state: RunState, value: PyValue) -> None:
    """Notes the paths that unknown code is given. It may open them, or write there."""
    others = value.options if isinstance(value, Opaque) else value if is_sequence(value) else ()
    for each in (value, *others[:8]):
        if isinstance(each, str | PurePosixPath) and str(each).startswith((PREFIX, HOME)):
            path = absolute(state, each)
            file = state.computer.find(path)
            is_there = bool(file) or state.computer.names_in(path) is not None
            state.note(Act.HANDS_OVER, file or path, found=is_there)
            state.written.append(path)


def _test(files: bool, folders: bool, state: RunState, path: PyValue, *mode: Any) -> PyValue:
    if path == "":
        return False
    path = absolute(state, path)
    if state.computer.find(path):
        return files
    if state.computer.names_in(path) is not None:
        return folders
    return _miss(state, path)


def _miss(state: RunState, path: str) -> PyValue:
    if not is_absent(state, path):
        return UNKNOWN
    state.note(Act.PROBES, path, found=False)
    return False


def _listing(state: RunState, folder: str) -> list[str] | None:
    names = state.computer.names_in(folder)
    if names is None and _miss(state, folder) is UNKNOWN:
        raise NotModelledError
    state.note(Act.LISTS, folder, found=names is not None)
    state.spend(len(names or ()) // 4)
    return names


def _listdir(state: RunState, folder: PyValue) -> list[str]:
    if (names := _listing(state, absolute(state, folder))) is None:
        raise state.error(FileNotFoundError)
    return names


def _walk(state: RunState, top: PyValue) -> Iterator[tuple[str, list[str], list[str]]]:
    pending = [as_text(top)]
    while pending:
        path = absolute(state, folder := pending.pop())
        names = _listing(state, path) or []
        state.spend(len(names))
        files = [name for name in names if state.computer.find(f"{path}/{name}")]
        folders = sorted(set(names) - set(files))
        yield folder, folders, files
        pending += [posixpath.join(folder, name) for name in reversed(folders)]


def _glob(state: RunState, pattern: PyValue, recursive: bool = False) -> list[str]:
    found = [""]
    for part in absolute(state, pattern).split("/")[1:]:
        state.spend(len(found))
        if part == "**" and recursive:
            found = [folder for top in found for folder, _, _ in _walk(state, top or "/")]
        elif set(part) & set("*?["):
            folders = [each for each in found if not state.computer.find(each)]
            listed = [
                (each, name) for each in folders for name in _listing(state, each or "/") or ()
            ]
            found = [f"{each}/{name}" for each, name in listed if matches_glob(state, name, part)]
        else:
            found = [f"{folder}/{part}" for folder in found]
    return [path for path in found if _test(True, True, state, path) is not False]


def _path_glob(prefix: str, state: RunState, folder: PurePosixPath, pattern: str) -> PyIterator:
    paths = _glob(state, f"{folder}/{prefix}{as_text(pattern)}", recursive=True)
    return PyIterator([*map(PurePosixPath, paths)])


def existing_file(state: RunState, path: PyValue) -> str:
    """Returns an installed file's real path, and raises as `open` does if it is surely absent."""
    if file := state.computer.find(path := absolute(state, path)):
        return file
    if _test(True, True, state, path) is False:
        raise state.error(FileNotFoundError)
    raise NotModelledError


def read_text(state: RunState, path: PyValue, *codec: PyValue, **named: PyValue) -> str:
    state.spend(64)
    if (text := state.computer.read(existing_file(state, path))) is None:
        raise NotModelledError
    return text


def _open(state: RunState, path: PyValue, mode: PyValue = "r", *rest: Any, **named: Any) -> PyValue:
    if mode in ("r", "rt", "rb"):
        file = existing_file(state, path)
        return UNKNOWN if mode == "rb" else PyObject("TextIO", {"name": file})
    hand_over(state, path)
    return UNKNOWN


def _chmod(state: RunState, path: PyValue, *mode: PyValue) -> None:
    if isinstance(path, Opaque):
        state.note(Act.CHMODS, "", found=False)
    state.note(Act.CHMODS, existing_file(state, path))


def _stat(state: RunState, path: PyValue) -> PyValue:
    existing_file(state, path)
    return UNKNOWN


def _chdir(state: RunState, path: PyValue) -> None:
    folder = absolute(state, path) if is_plain(state, path) else UNKNOWN
    if isinstance(folder, str) and _test(False, True, state, folder) is False:
        raise state.error(FileNotFoundError)
    state.store(state.process, "cwd", folder)


def _expanduser(path: PyValue) -> str:
    return HOME + str(path)[1:] if str(path).startswith("~") else str(path)


def _pure(function: Any) -> Any:
    return lambda state, *values: over_options(partial(really, state, function), *values)


def _resolved(kind: Any) -> Any:
    def resolve(state: RunState, path: PyValue) -> PyValue:
        return path if isinstance(path, Opaque) else kind(absolute(state, path))

    return lambda state, path, strict=False: over_options(partial(resolve, state), path)


_TESTS: dict[str, Model] = {
    "exists lexists": partial(_test, True, True),
    "isfile is_file": partial(_test, True, False),
    "isdir is_dir": partial(_test, False, True),
    "islink is_symlink": lambda state, path: False,
}
_PURE = "join dirname basename split splitext normpath normcase isabs"
_PURE_METHODS = "joinpath with_name with_suffix with_stem as_posix is_absolute relative_to"
_PARTS = "name stem suffix suffixes parts parent"

define("os.path Path", _TESTS)
define("os.path", {name: _pure(getattr(posixpath, name)) for name in _PURE.split()})
define("os.path", {"abspath realpath": _resolved(str), "expanduser": _pure(_expanduser)})
define("os Path", {"chmod": _chmod, "stat": _stat})
define(
    "os",
    {
        "access": partial(_test, True, True),
        "listdir": _listdir,
        "walk": lambda state, top, **options: PyIterator(list(_walk(state, top))),
        "getcwd": lambda state: state.process["cwd"],
        "chdir": _chdir,
        "fspath fsdecode fsencode": _pure(as_text),
    },
)
define("glob", {"glob iglob": _glob})
define("builtins", {"open": _open})
define("TextIO", {"read": lambda state, file: read_text(state, file.names["name"])})
define(
    "pathlib",
    {
        "Path PurePath PosixPath PurePosixPath": _pure(PurePosixPath),
        "Path.home": lambda state: PurePosixPath(HOME),
        "Path.cwd": lambda state: PurePosixPath(state.process["cwd"]),
    },
)
define("Path", {name: _pure(getattr(PurePosixPath, name)) for name in _PURE_METHODS.split()})
define(
    "Path",
    {
        "resolve absolute": _resolved(PurePosixPath),
        "expanduser": _pure(lambda path: PurePosixPath(_expanduser(path))),
        "iterdir": lambda state, path: PyIterator([path / name for name in _listdir(state, path)]),
        "glob": partial(_path_glob, ""),
        "rglob": partial(_path_glob, "**/"),
        "read_text": read_text,
        "open": _open,
        "__enter__": lambda state, path: path,  # what importlib.resources gives is its own manager
        "__exit__": lambda state, path, *exception: None,
        "__str__ __fspath__": _pure(str),
    },
)
define("Path", {n: lambda state, path, n=n: getattr(path, n) for n in _PARTS.split()}, PROPERTIES)
define("Path", {"parents": lambda state, path: list(path.parents)[:64]}, PROPERTIES)
