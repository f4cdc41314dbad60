"""File, Path and Files, on the modelled disk. Each file object keeps its path."""

import re
from posixpath import basename, dirname

from mac_artifact_check._evaluators.jvm.hosts import HOME, TEMPORARY
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of
from mac_artifact_check._evaluators.jvm.jdk.resources import Source
from mac_artifact_check._evaluators.jvm.jdk.strings import join
from mac_artifact_check._evaluators.jvm.jdk.table import (
    FIELDS,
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
    ThrownError,
    Value,
)

FILE, PATH = PATH_TYPES = "java/io/File", "java/nio/file/Path"


def _path(call: Call, *parts: Value) -> str:
    joined = join(call, "/", [part for part in parts if part not in (None, "")])
    return re.sub("//+", "/", joined).removesuffix("/") or joined[:1]


def _absolute(call: Call, file: Value) -> str:
    path = _path(call, file)
    return path if path.startswith(("/", HOLE)) else _path(call, HOME, path)


def _resolve(call: Call, this: Instance, other: Value) -> Instance:
    folder = dirname(this.state) if call.name == "resolveSibling" else this
    is_absolute = _path(call, other).startswith("/")
    return Instance(PATH, _path(call, None if is_absolute else folder, other))


def _parent(call: Call, this: Instance) -> Value:
    if not (folder := dirname(this.state)) or folder == this.state:
        return UNKNOWN if HOLE in this.state else None
    return folder if (this.type, call.name) == (FILE, "getParent") else Instance(this.type, folder)


def _temporary(call: Call, kind: str, folder: Value, prefix: Value, suffix: Value) -> Instance:
    name = join(
        call,
        "",
        [
            "" if prefix is None else prefix,
            call.world.random_name(),
            ".tmp" if suffix is None else suffix,
        ],
    )
    path = _path(call, TEMPORARY if folder is None else folder, name)
    call.world.create(path)
    return Instance(kind, path)


def _temporary_path(call: Call, *arguments: Value) -> Instance:
    folder, prefix, suffix, *_ = arguments if PATH in call.kinds[0] else (None, *arguments)
    return _temporary(call, PATH, folder, prefix, suffix if call.name == "createTempFile" else "")


def _create(call: Call, file: Value, *ignored: Value) -> Value:
    call.world.create(_absolute(call, file))
    return file if call.kinds else True


def _exists(call: Call, file: Value, *ignored: Value) -> Value:
    return call.world.exists(_absolute(call, file))


def _write(call: Call, file: Value, *ignored: Value) -> Value:
    call.world.write(_absolute(call, file))
    return UNKNOWN


def _move(call: Call, source: Value, target: Value, *options: Value) -> Value:
    call.world.move(_absolute(call, source), _absolute(call, target))
    return target if options else True


def copy(call: Call, source: Value, target: Value, *options: Value) -> Value:
    if source is None:
        raise ThrownError("java/lang/NullPointerException")
    origin = getattr(source, "state", None)
    if isinstance(origin, Source):
        call.world.write(_absolute(call, target), origin.resource)
    elif PATH in call.kinds[1] or FILE in call.kinds[1]:
        call.world.write(_absolute(call, target), call.world.extracted.get(_absolute(call, source)))
    return UNKNOWN


def _read(call: Call, file: Value, *ignored: Value) -> Value:
    """A file that was extracted reads as its resource does, so that a comparison of them holds."""
    path = _absolute(call, file)
    if call.world.exists(path) is False:
        raise ThrownError("java/io/FileNotFoundException")
    return Instance(
        "java/io/InputStream", Source(None, "") if path in call.world.extracted else UNKNOWN
    )


define(
    f"{FILE} {PATH}",
    {
        "toString getPath": lambda call, this: this.state,
        "getAbsolutePath getCanonicalPath": _absolute,
        "getAbsoluteFile getCanonicalFile toFile": lambda call, this: Instance(
            FILE, _absolute(call, this)
        ),
        "toAbsolutePath toRealPath": lambda call, this, *options: Instance(
            PATH, _absolute(call, this)
        ),
        "toPath": lambda call, this: Instance(PATH, _path(call, this)),
        "normalize": identity,
        "getName": lambda call, this: basename(this.state),
        "getFileName": lambda call, this: Instance(PATH, basename(this.state)),
        "getParent getParentFile": _parent,
        "isAbsolute": lambda call, this: (
            UNKNOWN if this.state[:1] == HOLE else this.state[:1] == "/"
        ),
        "resolve resolveSibling": _resolve,
    },
)
define(
    FILE,
    {
        "<init>": lambda call, this, *parts: set_state(this, _path(call, *parts)),
        "createTempFile": lambda call, prefix, suffix, folder=None: _temporary(
            call, FILE, folder, prefix, suffix
        ),
        "exists isFile isDirectory canRead canWrite canExecute": _exists,
        "mkdir mkdirs createNewFile": _create,
        "renameTo": _move,
        "delete setReadable setWritable setExecutable": returns(True),
        "list listFiles": lambda call, *ignored: Instance("[", []),
    },
)
define(
    f"{PATH} java/nio/file/Paths",
    {"of get": lambda call, first, more: Instance(PATH, _path(call, first, *items_of(more)))},
)
define(
    "java/nio/file/Files",
    {
        "createTempFile createTempDirectory": _temporary_path,
        "createDirectory createDirectories createFile": _create,
        "exists isRegularFile isDirectory isReadable isWritable isExecutable": _exists,
        "notExists": lambda call, path, *options: not _exists(call, path),
        "newOutputStream newByteChannel write": _write,
        "newInputStream newBufferedReader readAllBytes readAllLines lines": lambda call, *given: (
            _read(call, *given) if call.name.startswith("new") else _read(call, *given) and UNKNOWN
        ),
        "copy": copy,
        "move": _move,
    },
)
define("java/nio/channels/FileChannel", {"open": _write})
define(
    "java/io/FileOutputStream java/io/RandomAccessFile",
    {"<init>": lambda call, this, file, *mode: set_state(this, _write(call, file))},
)
define(
    "java/io/FileInputStream java/io/FileReader",
    {"<init>": lambda call, this, file, *charset: set_state(this, _read(call, file).state)},
)
FIELDS[FILE, "separator"] = lambda world: "/"
FIELDS[FILE, "separatorChar"] = lambda world: ord("/")
FIELDS[FILE, "pathSeparator"] = lambda world: ":"
FIELDS[FILE, "pathSeparatorChar"] = lambda world: ord(":")
