"""Resources on the class path, and the streams that read them."""

import re
from dataclasses import dataclass

from mac_artifact_check._classfile.reader import ClassName
from mac_artifact_check._evaluators.jvm.bounds import ARRAY_LENGTH
from mac_artifact_check._evaluators.jvm.hosts import JAR
from mac_artifact_check._evaluators.jvm.jdk.containers import new_iterator
from mac_artifact_check._evaluators.jvm.jdk.pipelines import stream as new_stream
from mac_artifact_check._evaluators.jvm.models import (
    Call,
    define,
    in_package,
    returns,
)
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    NULL_POINTER,
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    array,
    concat,
    known,
    wrap,
)

CLASS_LOADER, URL = "java/lang/ClassLoader", "java/net/URL"
STREAM = "java/io/InputStream"
IN_JAR = f"{JAR}!/"  # starts the path of a file inside the jar
_BUNDLE = "java/util/ResourceBundle"
_PROPERTY = re.compile(r"([^\s=:#!][^\s=:]*+)\s*+[=:]?\s*+(.*)")


@dataclass
class Source:
    """What a stream has left to give. A native library reads as empty, so copying ends at once."""

    resource: str | None
    text: str | None  # None until it is first read


def text_stream(text: str, resource: str | None = None) -> Instance:
    return Instance(STREAM, Source(resource, text))


def read_text(call: Call, resource: str) -> str:
    size = call.machine.class_path.resources[resource].size
    if size > ARRAY_LENGTH:
        raise UndecidedError
    call.machine.budget.spend(100 + size // 16)
    return call.machine.class_path.read(resource).decode("latin-1")


def remaining(call: Call, stream: Instance) -> str:
    if not isinstance(source := stream.state, Source):
        raise UndecidedError
    if source.text is None:
        source.text = read_text(call, str(source.resource))
    call.machine.budget.spend(len(source.text) // 256)
    return source.text


def open_resource(call: Call, resource: str) -> Instance:
    call.world.open(resource)
    is_native = resource in call.machine.class_path.natives
    is_readable = resource in call.machine.class_path.resources
    return Instance(STREAM, Source(resource, "" if is_native else None) if is_readable else UNKNOWN)


def _answer(call: Call, name: str) -> Value:
    found = call.world.request(name)
    if found is UNKNOWN:
        return UNKNOWN
    url = Instance(URL, concat(["jar:file:", IN_JAR, name]))
    if call.name.endswith("Resources"):
        return new_iterator([url] if found else [])
    if not found:
        return None
    return open_resource(call, name) if call.name.endswith("AsStream") else url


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
    text = remaining(call, this)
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


def _wrap(call: Call, this: Instance, inner: Value, *ignored: Value) -> None:
    this.state = UNKNOWN if inner is None else inner.state


def _read_line(call: Call, this: Instance) -> str | None:
    text = remaining(call, this)
    line, _, this.state.text = text.partition("\n")
    return concat([line.removesuffix("\r")]) if text else None


def _read_all(call: Call, this: Instance) -> Value:
    text = remaining(call, this)
    this.state.text = ""
    return array(wrap(ord(c), 8) for c in text) if text else UNKNOWN


def _load_properties(call: Call, this: Instance, stream: Value) -> None:
    if stream is None:
        raise ThrownError(NULL_POINTER)
    for line in remaining(call, stream).replace("\\\n", "").splitlines():
        call.machine.budget.spend(1)
        if entry := _PROPERTY.fullmatch(line.lstrip()):
            this.state[entry[1]] = concat([re.sub(r"\\(.)", r"\1", entry[2])])


def _bundle(call: Call, name: str, *locale: Value) -> Instance:
    resource = known(name).replace(".", "/") + ".properties"
    if resource not in call.machine.class_path.resources:
        raise UndecidedError  # it may be a class, or be there for one locale only
    bundle = Instance(_BUNDLE, {})
    _load_properties(call, bundle, open_resource(call, resource))
    return bundle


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
    in_package(
        "java/io",
        "InputStream BufferedInputStream DataInputStream FileInputStream "
        "InputStreamReader BufferedReader",
    )
    + " java/security/DigestInputStream",
    {
        "<init>": _wrap,
        "read": _read,
        "readLine": _read_line,
        "lines": lambda call, this: new_stream(remaining(call, this).splitlines()),
        "readAllBytes": _read_all,
        "available": lambda call, this: len(remaining(call, this)),
        "close": returns(None),
    },
)
define("java/util/Properties", {"load": _load_properties})
define(
    _BUNDLE,
    {"getBundle": _bundle, "getString": lambda call, this, key: this.state.get(key, UNKNOWN)},
)
