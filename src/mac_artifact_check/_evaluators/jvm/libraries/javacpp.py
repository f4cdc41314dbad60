"""JavaCPP's loader, which reads the libraries of a class from its annotations.

It is modelled because presets are often given without JavaCPP's own jar, and because its real
search takes more steps for one class than a whole class path is allowed.
"""

from collections.abc import Iterator
from posixpath import basename, dirname, join

from mac_artifact_check._classfile.reader import Annotation, ClassFile, ClassName
from mac_artifact_check._evaluators.jvm.bounds import DEPTH
from mac_artifact_check._evaluators.jvm.hosts import TEMPORARY
from mac_artifact_check._evaluators.jvm.library_names import library_key
from mac_artifact_check._evaluators.jvm.models import LOADS, REPLACED, Call, define, returns
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
)
from mac_artifact_check._evaluators.jvm.world import LINK_ERROR

LOADER = "org/bytedeco/javacpp/Loader"
_PROPERTIES = "org/bytedeco/javacpp/annotation/Properties"
PLATFORM = "org/bytedeco/javacpp/annotation/Platform"


def _platform(call: Call) -> str:
    call.world.properties_read.update(("os.name", "os.arch"))
    return f"{'macosx' if call.world.host.is_mac else 'linux'}-{call.world.host.machine}"


def _configured(call: Call, name: str) -> ClassFile | None:
    """Return the class, or the nearest superclass, that has JavaCPP's annotations."""
    ancestors = call.machine.class_path.ancestors(name)
    return next((c for c in ancestors if {_PROPERTIES, PLATFORM} & c.annotations.keys()), None)


def _properties(owner: ClassFile) -> dict[str, Value]:
    return owner.annotations.get(_PROPERTIES, Annotation("", {})).values


def _inherited(call: Call, first: ClassFile) -> list[ClassFile]:
    """Return a class and all whose settings it inherits, nearest first."""
    classes = [first]
    for owner in classes:  # grows as it is walked
        for parent in _properties(owner).get("inherit", ())[:DEPTH]:
            call.machine.budget.spend(10)
            if (found := _configured(call, parent.name)) is None:
                call.world.loads_unseen = True  # it is in a jar that was not given
            elif found not in classes and len(classes) < 2 * DEPTH:
                classes.append(found)
    return classes


def _settings(call: Call, owner: ClassFile, key: str) -> list[str]:
    """Return one setting of a class: the last of its annotations for this platform decides."""
    platform, setting = _platform(call), list[str]()
    own = owner.annotations.get(PLATFORM)
    for each in (*_properties(owner).get("value", ()), *filter(None, [own])):
        names = tuple(each.values.get("value") or _properties(owner).get("names") or [""])
        if platform.startswith(names) and not platform.startswith(
            tuple(each.values.get("not", ()))
        ):
            given = each.values.get(key)
            setting = ([given] if isinstance(given, str) else given) if given else setting
    call.machine.budget.spend(len(setting) + len(_properties(owner).get("value", ())))
    return setting


def _global_class(owner: ClassFile) -> str:
    """Return the generated class that a preset's JNI library is named after, if it names one."""
    target, name = (_properties(owner).get(key, "") for key in ("target", "global"))
    name = f"{target}.{name}" if target and name and "." not in name else name or target
    return str(name).replace(".", "/")


def _file_names(call: Call, library: str) -> list[str]:
    """Return the spellings of `name@.version`. A colon in front gives a file's exact name."""
    if library.startswith(":"):
        return [library[1:]]
    name, _, version = library.removesuffix("!").partition("@")
    version = version.partition("@")[0]
    if call.world.host.is_mac:
        return [f"lib{name}{version}.dylib", f"lib{name}.dylib{version}", f"lib{name}.dylib"]
    return [f"lib{name}.so{version}", f"lib{name}{version}.so", f"lib{name}.so"]


def _places(call: Call, owner: str, leaves: list[str], extensions: list[str]) -> Iterator[str]:
    """Yield where a file is sought: beside the class, and then in each package above it."""
    for extension in (*reversed(extensions), ""):
        package = owner
        while package:
            package = dirname(package).strip("/")
            call.machine.budget.spend(len(leaves))
            yield from (join(package, _platform(call) + extension, leaf) for leaf in leaves)


def _load_library(call: Call, owner: str, library: str, extensions: list[str]) -> bool:
    """Extract and load one library. In `name#other`, it is extracted under the other name."""
    world, natives = call.world, call.machine.class_path.natives
    library, _, renamed = library.partition("#")
    leaves = _file_names(call, library)
    resource = next((p for p in _places(call, owner, leaves, extensions) if p in natives), None)
    if resource is None:
        # Presets list many libraries that only some platforms, or the system, have.
        call.machine.budget.spend(len(natives))
        if library_key(leaves[0]) in map(library_key, natives):
            world.request(next(_places(call, owner, leaves, [])))
        return False
    world.request(resource)
    if renamed:
        world.aliases[join(dirname(resource), _file_names(call, renamed)[0])] = resource
    world.write(path := join(TEMPORARY, resource), resource)
    world.load(path)
    return True


def _link_other_presets(call: Call, folder: str) -> None:
    """JavaCPP links the libraries that it took from other jars into each folder that it fills."""
    world, natives = call.world, call.machine.class_path.natives
    call.machine.budget.spend(len(natives))
    for resource in natives if world.loads_unseen else world.loaded:
        alias = join(folder, basename(resource))
        if alias not in natives and f"/{_platform(call)}" in resource:
            world.aliases[alias] = resource


def _load(call: Call, kind: Value = None, *options: Value) -> Value:
    if call.kinds and not isinstance(kind, ClassName):
        raise UndecidedError
    name = (kind.name if call.kinds else call.machine.callers[-1].owner).partition("$")[0]
    if (configured := _configured(call, name)) is None:
        raise UndecidedError
    # It links libraries of other jars into its folder, and presets may add more as they run.
    call.world.writes_unseen = True
    classes = _inherited(call, configured)
    extensions = [each for owner in classes for each in _settings(call, owner, "extension")]
    generated = next(filter(None, map(_global_class, classes)), configured.name)
    for owner in reversed(classes):
        for library in (*_settings(call, owner, "preload"), *_settings(call, owner, "link")):
            _load_library(call, _global_class(owner) or name, library, extensions[:DEPTH])
    if programs := _settings(call, configured, "executable"):
        for program in programs:
            places = list(_places(call, name, [program], extensions[:DEPTH]))
            found = (place for place in places if place in call.machine.class_path.natives)
            call.world.request(next(found, places[-1]))
        return UNKNOWN
    named = _settings(call, configured, "library")
    library = named[0] if named else "jni" + generated.rpartition("/")[2]
    if _load_library(call, name, library, extensions[:DEPTH]):
        _link_other_presets(call, dirname(call.world.loaded[-1]))
    elif not call.world.loads_unseen:
        raise ThrownError(Instance(LINK_ERROR, f"no {library} in java.library.path"))
    return UNKNOWN


REPLACED.add(LOADER)
LOADS[LOADER] = ("load",)
define(LOADER, {"load": _load, "getPlatform": _platform, "checkVersion": returns(None)})
