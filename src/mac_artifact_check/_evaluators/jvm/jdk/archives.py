"""JarFile and Manifest. A loader that opens a jar is taken to open its own."""

from mac_artifact_check._evaluators.jvm.jdk.containers import new_iterator
from mac_artifact_check._evaluators.jvm.jdk.pipelines import stream
from mac_artifact_check._evaluators.jvm.jdk.reflection import PACKAGE
from mac_artifact_check._evaluators.jvm.jdk.resources import open_resource, remaining
from mac_artifact_check._evaluators.jvm.jdk.urls import JAR_ENTRY, JAR_FILE
from mac_artifact_check._evaluators.jvm.models import FIELDS, Call, define, identity, returns
from mac_artifact_check._evaluators.jvm.values import (
    Instance,
    UndecidedError,
    Value,
    known,
)
from mac_artifact_check._formats.jar_metadata import main_attributes

_MANIFEST, _NAME = "java/util/jar/Manifest", "java/util/jar/Attributes$Name"


def _entries(call: Call, this: Value) -> Instance:
    """List the native files alone: the rest of a jar would only use up steps."""
    entries = [Instance(JAR_ENTRY, name) for name in call.world.natives_in("")]
    return stream(entries) if call.name == "stream" else new_iterator(entries)


def _entry(call: Call, this: Value, name: Value) -> Value:
    name = call.machine.text(name)
    return Instance(JAR_ENTRY, name) if call.world.request(name) else None


def _open(call: Call, this: Value, entry: Instance) -> Instance:
    call.world.take_listed(entry.state)
    return open_resource(call, entry.state)


def _own_attributes(call: Call, class_name: str) -> dict[str, str]:
    call.machine.budget.spend(1000)
    if not call.machine.class_path.find_class(class_name):
        raise UndecidedError
    return call.machine.class_path.manifest_of(class_name)


def _package_attribute(call: Call, this: Instance) -> Value:
    key = call.name.removeprefix("get").lower().replace("tion", "tion-")
    return _own_attributes(call, this.state).get(key)


def _read_manifest(call: Call, this: Instance, source: Value) -> None:
    this.state = main_attributes(remaining(call, source))


define(
    f"{JAR_FILE} java/util/zip/ZipFile",
    {
        "<init> close": returns(None),
        "entries stream": _entries,
        "getEntry getJarEntry": _entry,
        "getInputStream": _open,
        "getManifest": lambda call, this: Instance(
            _MANIFEST, _own_attributes(call, call.machine.callers[-1].owner)
        ),
    },
)
define(
    JAR_ENTRY,
    {
        "getName toString": lambda call, this: this.state,
        "isDirectory": lambda call, this: this.state.endswith("/"),
    },
)
define(
    _MANIFEST,
    {
        "<init>": _read_manifest,
        "getMainAttributes": identity,
        "getValue": lambda call, this, name: this.state.get(known(call.machine.text(name)).lower()),
    },
)
define(
    PACKAGE,
    {
        "getImplementationVersion getImplementationTitle getImplementationVendor "
        "getSpecificationVersion getSpecificationTitle": _package_attribute
    },
)
FIELDS[_NAME, "IMPLEMENTATION_VERSION"] = lambda world: "Implementation-Version"
FIELDS[_NAME, "SPECIFICATION_VERSION"] = lambda world: "Specification-Version"
