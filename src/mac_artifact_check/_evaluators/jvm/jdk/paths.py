"""The names of File and Path objects. Each keeps its path, which may start with IN_JAR."""

import re
from posixpath import basename, dirname, normpath, relpath

from mac_artifact_check._evaluators.jvm.hosts import HOME
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of
from mac_artifact_check._evaluators.jvm.jdk.resources import IN_JAR, URL
from mac_artifact_check._evaluators.jvm.jdk.strings import join
from mac_artifact_check._evaluators.jvm.jdk.urls import URI, local_path
from mac_artifact_check._evaluators.jvm.models import (
    FIELDS,
    Call,
    define,
    identity,
    returns,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import HOLE, UNKNOWN, Instance, Value, concat, known

FILE, PATH = PATH_TYPES = "java/io/File", "java/nio/file/Path"
_FILE_SYSTEM = "java/nio/file/FileSystem"  # it keeps the start of its paths


def _text(call: Call, part: Value) -> Value:
    if isinstance(part, Instance) and part.type in (*PATH_TYPES, URI):
        return local_path(call, part) if part.type == URI else part.state
    return part


def path_of(call: Call, *parts: Value) -> str:
    joined = join(call, "/", [_text(call, part) for part in parts if part not in (None, "")])
    return re.sub("//+", "/", joined).removesuffix("/") or joined[:1]


def absolute(call: Call, file: Value) -> str:
    path = path_of(call, file)
    return path if path.startswith(("/", HOLE)) else path_of(call, HOME, path)


def resource_at(path: str) -> str | None:
    """Return the name of the resource that a path inside the jar stands for."""
    return path[len(IN_JAR) :] if f"{path}/".startswith(IN_JAR) else None


def _shown(call: Call, this: Instance) -> Value:
    resource = resource_at(this.state + "") if this.type == PATH else None
    return this.state if resource is None else f"/{resource}"


def _resolve(call: Call, this: Instance, other: Value) -> Instance:
    folder = dirname(this.state) if call.name == "resolveSibling" else this
    is_absolute = path_of(call, other).startswith("/")
    return Instance(PATH, path_of(call, None if is_absolute else folder, other))


def _relative(call: Call, this: Instance, other: Instance) -> Instance:
    path = relpath(known(absolute(call, other)), known(absolute(call, this)))
    return Instance(PATH, "" if path == "." else path)


def _parent(call: Call, this: Instance) -> Value:
    if not (folder := dirname(this.state)) or folder == this.state:
        return UNKNOWN if HOLE in this.state else None
    return folder if (this.type, call.name) == (FILE, "getParent") else Instance(this.type, folder)


def _address(call: Call, this: Instance) -> Instance:
    path = absolute(call, this)
    scheme = "file:" if resource_at(path) is None else "jar:file:"
    return Instance(URL if call.name == "toURL" else URI, concat([scheme, path]))


def _new_path(call: Call, first: Value, more: Value = UNKNOWN) -> Instance:
    return Instance(PATH, path_of(call, first, *(items_of(more) if call.kinds[1:] else ())))


def _path_on(call: Call, this: Instance, first: Value, more: Value = UNKNOWN) -> Instance:
    path = _new_path(call, first, more).state
    return Instance(PATH, path_of(call, this.state, path) if call.kinds[1:] else path)


define(
    f"{FILE} {PATH}",
    {
        "toString getPath": _shown,
        "getAbsolutePath getCanonicalPath": absolute,
        "getAbsoluteFile getCanonicalFile": lambda call, this: Instance(FILE, absolute(call, this)),
        "toAbsolutePath toRealPath": lambda call, this, *options: Instance(
            PATH, absolute(call, this)
        ),
        "toFile": lambda call, this: Instance(FILE, this.state),
        "toPath": lambda call, this: Instance(PATH, this.state),
        "toURI toUri toURL": _address,
        "normalize": lambda call, this: Instance(PATH, normpath(this.state)),
        "getFileName": lambda call, this: Instance(PATH, basename(this.state)),
        "getParent getParentFile": _parent,
        "isAbsolute": lambda call, this: (
            UNKNOWN if this.state[:1] == HOLE else this.state[:1] == "/"
        ),
        "resolve resolveSibling": _resolve,
        "relativize": _relative,
    },
)
define(
    FILE,
    {
        "<init>": lambda call, this, *parts: set_state(this, path_of(call, *parts)),
        "getName": lambda call, this: basename(this.state),
    },
)
define(f"{PATH} java/nio/file/Paths", {"of get": _new_path})
define(
    "java/nio/file/FileSystems",
    {
        "getDefault": lambda call: Instance(_FILE_SYSTEM, ""),
        "newFileSystem getFileSystem": lambda call, *ignored: Instance(_FILE_SYSTEM, IN_JAR),
    },
)
define(
    _FILE_SYSTEM,
    {
        "getPath": _path_on,
        "provider": identity,
        "getSeparator": returns("/"),
        "close": returns(None),
    },
)
FIELDS[FILE, "separator"] = lambda world: "/"
FIELDS[FILE, "separatorChar"] = lambda world: ord("/")
FIELDS[FILE, "pathSeparator"] = lambda world: ":"
FIELDS[FILE, "pathSeparatorChar"] = lambda world: ord(":")
