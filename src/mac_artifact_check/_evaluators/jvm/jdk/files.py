"""What File and Files do to the modelled disk, and to the jar when it is opened as one."""

from posixpath import basename, dirname

from mac_artifact_check._evaluators.jvm.hosts import TEMPORARY
from mac_artifact_check._evaluators.jvm.jdk.containers import new_list
from mac_artifact_check._evaluators.jvm.jdk.paths import FILE, PATH, absolute, path_of, resource_at
from mac_artifact_check._evaluators.jvm.jdk.pipelines import stream
from mac_artifact_check._evaluators.jvm.jdk.resources import STREAM, Source, open_resource
from mac_artifact_check._evaluators.jvm.jdk.strings import join
from mac_artifact_check._evaluators.jvm.models import Call, define, returns, set_state
from mac_artifact_check._evaluators.jvm.values import (
    NULL_POINTER,
    UNKNOWN,
    Instance,
    ThrownError,
    Value,
    array,
    known,
)

_ABSENT = "java/io/FileNotFoundException"
_WANTS_FOLDER = {"isDirectory": True, "isFile": False, "isRegularFile": False}


def _temporary(call: Call, kind: str, folder: Value, prefix: Value, suffix: Value) -> Instance:
    parts = [prefix, call.world.random_name(), ".tmp" if suffix is None else suffix]
    name = join(call, "", (part for part in parts if part is not None))
    path = path_of(call, TEMPORARY if folder is None else folder, name)
    call.world.create(path, is_folder=call.name.endswith("Directory"))
    return Instance(kind, path)


def _temporary_path(call: Call, *arguments: Value) -> Instance:
    folder, prefix, suffix, *_ = arguments if PATH in call.kinds[0] else (None, *arguments)
    return _temporary(call, PATH, folder, prefix, suffix if call.name == "createTempFile" else "")


def _create(call: Call, file: Value, *ignored: Value) -> Value:
    call.world.create(absolute(call, file), is_folder="File" not in call.name)
    return file if call.kinds else True


def _delete(call: Call, file: Value) -> bool:
    call.world.delete(absolute(call, file))
    return True


def _is_folder(call: Call, path: str) -> bool:
    if (resource := resource_at(path)) is None:
        return call.world.exists(path, as_folder=True) is True
    return resource in call.machine.class_path.folders


def _exists(call: Call, file: Value, *ignored: Value) -> Value:
    path, as_folder = absolute(call, file), _WANTS_FOLDER.get(call.name)
    if (resource := resource_at(path)) is None:
        return call.world.exists(path, as_folder=as_folder)
    if known(resource) in call.machine.class_path.resources:
        return as_folder is not True
    return call.world.request(resource) and as_folder is not False


def write(call: Call, file: Value, *ignored: Value) -> Value:
    call.world.write(absolute(call, file))
    return UNKNOWN


def _move(call: Call, source: Value, target: Value, *options: Value) -> Value:
    call.world.move(absolute(call, source), absolute(call, target))
    return target if options else True


def copy(call: Call, source: Value, target: Value, *options: Value) -> Value:
    if source is None:
        raise ThrownError(NULL_POINTER)
    if isinstance(source, Instance) and source.type in (FILE, PATH):
        if _is_folder(call, absolute(call, source)):
            call.world.create(absolute(call, target), is_folder=True)
            return target
        source = _read(call, source)
    if PATH in call.kinds[1] or FILE in call.kinds[1]:
        origin = source.state if isinstance(source, Instance) else None
        resource = origin.resource if isinstance(origin, Source) else None
        call.world.write(absolute(call, target), resource)
    return UNKNOWN


def _read(call: Call, file: Value, *ignored: Value) -> Instance:
    """A file that was extracted reads as its resource does, so that a comparison of them holds."""
    path = absolute(call, file)
    if (resource := resource_at(path)) is not None:
        call.world.take_listed(resource)
        if known(resource) not in call.machine.class_path.resources:
            raise ThrownError(_ABSENT)
        return open_resource(call, resource)
    if call.world.exists(path) is False:
        raise ThrownError(_ABSENT)
    resource = call.world.extracted.get(path)
    return Instance(STREAM, Source(resource, "") if resource else UNKNOWN)


def _read_whole(call: Call, file: Value, *ignored: Value) -> Value:
    _read(call, file)
    return UNKNOWN


def _below(call: Call, folder: Value, *, is_deep: bool) -> list[Instance]:
    """Return what is inside a folder. Of the jar, only native files and their folders are given."""
    path = absolute(call, folder)
    if (resource := resource_at(path)) is None:
        paths = call.world.below(known(path))
    else:
        inside = [path + name[len(resource) :] for name in call.world.natives_in(resource)]
        paths = list(
            dict.fromkeys(p for name in inside for p in (dirname(name), name) if p != path)
        )
    call.machine.budget.spend(len(call.machine.class_path.natives) + len(paths))
    return [Instance(folder.type, each) for each in paths if is_deep or dirname(each) == path]


def _list(call: Call, folder: Instance, test: Value = None) -> Value:
    files = _below(call, folder, is_deep=False)
    if not (files or call.world.exists(absolute(call, folder))):
        return None
    if test is not None:
        by_name = "Filename" in call.kinds[0]
        given = {file: (folder, basename(file.state)) if by_name else (file,) for file in files}
        files = [file for file in files if call.machine.apply(test, "accept", *given[file])]
    return array(basename(file.state) if call.name == "list" else file for file in files)


def _visit(call: Call, folder: Instance, *rest: Value) -> Instance:
    for each in (folder, *_below(call, folder, is_deep=True)):
        step = "preVisitDirectory" if _is_folder(call, each.state) else "visitFile"
        call.machine.apply(rest[-1], step, each, UNKNOWN)
    return folder


define(
    FILE,
    {
        "createTempFile": lambda call, prefix, suffix, folder=None: _temporary(
            call, FILE, folder, prefix, suffix
        ),
        "exists isFile isDirectory canRead canWrite canExecute": _exists,
        "mkdir mkdirs createNewFile": _create,
        "renameTo": _move,
        "delete": _delete,
        "deleteOnExit setReadable setWritable setExecutable": returns(True),
        "list listFiles": _list,
    },
)
define(
    "java/nio/file/Files",
    {
        "createTempFile createTempDirectory": _temporary_path,
        "createDirectory createDirectories createFile": _create,
        "delete deleteIfExists": _delete,
        "exists isRegularFile isDirectory isReadable isWritable isExecutable": _exists,
        "notExists": lambda call, path, *options: not _exists(call, path),
        "newOutputStream newByteChannel write": write,
        "newInputStream newBufferedReader": _read,
        "readAllBytes readAllLines readString lines": _read_whole,
        "copy": copy,
        "move": _move,
        "list": lambda call, folder: stream(_below(call, folder, is_deep=False)),
        "newDirectoryStream": lambda call, folder: new_list(_below(call, folder, is_deep=False)),
        "walk": lambda call, folder, *rest: stream([folder, *_below(call, folder, is_deep=True)]),
        "walkFileTree": _visit,
    },
)
define("java/nio/channels/FileChannel", {"open": write})
define(
    "java/io/FileOutputStream java/io/RandomAccessFile",
    {"<init>": lambda call, this, file, *mode: set_state(this, write(call, file))},
)
define(
    "java/io/FileInputStream java/io/FileReader",
    {"<init>": lambda call, this, file, *charset: set_state(this, _read(call, file).state)},
)
