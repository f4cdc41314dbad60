"""Resources on the class path, and the streams that read them."""

import re
from dataclasses import dataclass
from posixpath import normpath

from mac_artifact_check._classfile.reader import ClassName
from mac_artifact_check._evaluators.jvm.bounds import ARRAY_LENGTH
from mac_artifact_check._evaluators.jvm.jdk.containers import new_iterator
from mac_artifact_check._evaluators.jvm.jdk.table import (
    Call,
    define,
    in_package,
    returns,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    array,
    concat,
    wrap,
)

CLASS_LOADER, URL = "java/lang/ClassLoader", "java/net/URL"
_STREAM, _CONNECTION = "java/io/InputStream", "java/net/JarURLConnection"
_JAR = "file:/app.jar!/"
_PROPERTY = re.compile(r"([^\s=:#!][^\s=:]*+)\s*+[=:]?\s*+(.*)")


@dataclass
class Source:
    """What a stream has left to give. A native library reads as empty, so copying ends at once."""

    resource: str | None
    text: str | None  # None until it is first read


def text_stream(text: str, resource: str | None = None) -> Instance:
    return Instance(_STREAM, Source(resource, text))


def read_text(call: Call, resource: str) -> str:
    size = call.machine.class_path.resources[resource].size
    if size > ARRAY_LENGTH:
        raise UndecidedError
    call.machine.budget.spend(100 + size // 16)
    return call.machine.class_path.read(resource).decode("latin-1")


def _remaining(call: Call, stream: Instance) -> str:
    source: Source = stream.state
    if source.text is None:
        source.text = read_text(call, str(source.resource))
    call.machine.budget.spend(len(source.text) // 256)
    return source.text


def _open(call: Call, resource: str) -> Instance:
    call.world.open(resource)
    return Instance(
        _STREAM, Source(resource, "" if resource in call.machine.class_path.natives else None)
    )


def _open_located(call: Call, *arguments: Value) -> Instance:
    """The last argument is a URL, a connection or a jar entry: each keeps its resource's name."""
    return _open(call, normpath(arguments[-1].state))


def _answer(call: Call, name: str) -> Value:
    found = call.world.request(name)
    if found is UNKNOWN:
        return UNKNOWN
    if call.name.endswith("Resources"):
        return new_iterator([Instance(URL, name)] if found else [])
    if not found:
        return None
    return _open(call, name) if call.name.endswith("AsStream") else Instance(URL, name)


def _from_loader(call: Call, *arguments: Value) -> Value:
    return _answer(call, call.machine.text(arguments[-1]))


def _from_class(call: Call, this: Value, name: Value) -> Value:
    """Without a leading slash, the name is relative to the class's package."""
    name = call.machine.text(name)
    if name.startswith(("/", HOLE)):
        return _answer(call, name.removeprefix("/"))
    package = "".join(this.name.rpartition("/")[:2]) if isinstance(this, ClassName) else HOLE
    return _answer(call, concat([package, name]))


def _read(
    call: Call, this: Instance, buffer: Value = None, start: int = 0, length: Value = None
) -> int:
    text = _remaining(call, this)
    if not text:
        return -1
    if buffer is None:
        this.state.text = text[1:]
        return ord(text[0])
    chunk = text[: len(buffer.state) - start if length is None else length]
    this.state.text = text[len(chunk) :]
    signed = call.kinds[0] == "[B"
    buffer.state[start : start + len(chunk)] = [
        wrap(ord(c), 8) if signed else ord(c) for c in chunk
    ]
    return len(chunk)


def _read_line(call: Call, this: Instance) -> str | None:
    text = _remaining(call, this)
    line, _, this.state.text = text.partition("\n")
    return concat([line.removesuffix("\r")]) if text else None


def _read_all(call: Call, this: Instance) -> Value:
    text = _remaining(call, this)
    this.state.text = ""
    return array(wrap(ord(c), 8) for c in text) if text else UNKNOWN


def _load_properties(call: Call, this: Instance, stream: Value) -> None:
    if stream is None:
        raise ThrownError("java/lang/NullPointerException")
    for line in _remaining(call, stream).replace("\\\n", "").splitlines():
        call.machine.budget.spend(1)
        if entry := _PROPERTY.fullmatch(line.lstrip()):
            this.state[entry[1]] = concat([re.sub(r"\\(.)", r"\1", entry[2])])


def _lists_a_jar(call: Call, *ignored: Value) -> Value:
    call.world.request(HOLE)
    return UNKNOWN


define("java/lang/Class", {"getResource getResourceAsStream": _from_class})
define(
    f"{CLASS_LOADER} java/net/URLClassLoader",
    {
        "getResource getResourceAsStream getResources findResource": _from_loader,
        "getSystemResource getSystemResourceAsStream getSystemResources": _from_loader,
    },
)
define(
    "java/lang/Module",
    {
        "getResourceAsStream": lambda call, this, name: _answer(
            call, call.machine.text(name).removeprefix("/")
        )
    },
)
define(
    f"{URL} {_CONNECTION}",
    {
        "openStream getInputStream": _open_located,
        "openConnection": lambda call, this: Instance(_CONNECTION, this.state),
        "getProtocol": lambda call, this: "jar" if isinstance(this.state, str) else UNKNOWN,
        "getPath getFile": lambda call, this: concat([_JAR, this.state]),
        "toString toExternalForm": lambda call, this: concat(["jar:", _JAR, this.state]),
    },
)
define(
    in_package(
        "java/io",
        "InputStream BufferedInputStream DataInputStream FileInputStream "
        "InputStreamReader BufferedReader",
    )
    + " java/security/DigestInputStream",
    {
        "<init>": lambda call, this, inner, *rest: set_state(this, inner.state),
        "read": _read,
        "readLine": _read_line,
        "readAllBytes": _read_all,
        "available": lambda call, this: len(_remaining(call, this)),
        "close": returns(None),
    },
)
define("java/util/Properties", {"load": _load_properties})
define(
    "java/util/jar/JarFile java/util/zip/ZipFile",
    {
        "entries stream": _lists_a_jar,
        # A loader that opens a jar is taken to open its own.
        "getEntry getJarEntry": _from_loader,
        "getInputStream": _open_located,
    },
)
define("java/nio/file/FileSystems", {"newFileSystem": _lists_a_jar})
