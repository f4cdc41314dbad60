"""JNA's conventions, for the jars that use it, whether or not JNA is on the class path."""

from mac_artifact_check._classfile.reader import ClassName, MemberRef
from mac_artifact_check._evaluators.jvm.hosts import TEMPORARY
from mac_artifact_check._evaluators.jvm.models import FIELDS, LOADS, Call, define, returns
from mac_artifact_check._evaluators.jvm.values import UNKNOWN, Instance, ThrownError, Value, concat
from mac_artifact_check._evaluators.jvm.world import LINK_ERROR, Binding, World

_PACKAGE = "com/sun/jna/"
_NATIVE, _LIBRARY, _PLATFORM = (_PACKAGE + name for name in ("Native", "NativeLibrary", "Platform"))
LOADS[_NATIVE] = ("load", "loadLibrary", "register", "extractFromResourcePath")
LOADS[_LIBRARY] = ("getInstance",)


def unshaded(name: str) -> str:
    """The name that one of JNA's classes had before it was relocated."""
    package, _, leaf = name.rpartition("/")
    return _PACKAGE + leaf if package.endswith("/jna") else name


def is_public_api(member: MemberRef, caller: str) -> bool:
    """Whether this is a call from outside JNA that makes it load a library."""
    return (
        "/jna/" in member.owner
        and member.name in LOADS.get(unshaded(member.owner), ())
        and caller.rpartition("/")[0] != member.owner.rpartition("/")[0]
    )


def _architecture(world: World) -> str:
    world.properties_read.update(("os.name", "os.arch"))
    return "aarch64" if world.host.machine == "arm64" else "x86-64"


def _prefix(world: World) -> str:
    return f"{'darwin' if world.host.is_mac else 'linux'}-{_architecture(world)}"


def _system(call: Call) -> int:
    """Return the number that JNA gives the system."""
    call.world.properties_read.add("os.name")
    return ("Mac", "Lin", "Win").index(call.world.host.os_name[:3])


def _extract(call: Call, name: Value, *loader: Value) -> Instance:
    """JNA writes each library alone, under a random name."""
    world, name = call.world, call.machine.text(name)
    if name.startswith("/"):
        candidates = [name[1:]]
    else:
        is_file_name = name.startswith("lib") and name.endswith((".dylib", ".jnilib", ".so"))
        leaf = name if is_file_name else concat([world.host.library_name(name)])
        folders = [f"{_prefix(world)}/", *(["darwin/"] if world.host.is_mac else []), ""]
        candidates = [folder + leaf for folder in folders]
    path = f"{TEMPORARY}/jna{world.random_name()}.tmp"
    answers = []
    world.asked_by_jna.update(candidates)
    for resource in candidates:
        answers.append(world.request(resource))
        if answers[-1] is True:
            world.write(path, resource)
            return Instance("java/io/File", path)
    if UNKNOWN in answers:
        return Instance("java/io/File", call.machine.text(UNKNOWN))
    raise ThrownError("java/io/IOException")


def _open(call: Call, name: Value) -> str | None:
    world, path = call.world, call.machine.text(name)
    try:
        return world.open_library(path) or world.load(_extract(call, name).state)
    except ThrownError:
        # Unless some platform has it on the class path, it is one of the system's libraries.
        leaf = path.rpartition("/")[2]
        call.machine.budget.spend(len(world.class_path.natives))
        if any(f"/lib{leaf}." in f"/{r}" or r.endswith(leaf) for r in world.class_path.natives):
            raise ThrownError(LINK_ERROR) from None
        return None


def _load(call: Call, *arguments: Value) -> Value:
    if call.kinds[0] == "Ljava/lang/String;" and arguments[0] is not None:
        resource = _open(call, arguments[0])
        # Options may bring a function mapper, which renames the symbols.
        if call.name == "getInstance" and "Ljava/util/Map;" not in call.kinds:
            return Instance(_LIBRARY, resource)
    return UNKNOWN


def _register(call: Call, *arguments: Value) -> None:
    library = arguments[-1]
    resource = _open(call, library) if call.kinds[-1] == "Ljava/lang/String;" else library.state
    # With no class given, JNA takes the nearest enclosing class that has native methods.
    bound = arguments[0] if len(arguments) == 2 else ClassName(call.machine.callers[-1].owner)
    if isinstance(resource, str) and isinstance(bound, ClassName):
        call.world.bindings.append(Binding(bound.name, resource))


define(
    _NATIVE, {"load loadLibrary": _load, "register": _register, "extractFromResourcePath": _extract}
)
define(_LIBRARY, {"getInstance": _load})
define(
    _PLATFORM,
    {
        "isMac": lambda call: _system(call) == 0,
        "isLinux": lambda call: _system(call) == 1,
        "isWindows": lambda call: _system(call) == 2,
        "isARM": lambda call: _architecture(call.world) == "aarch64",
        "isIntel": lambda call: _architecture(call.world) != "aarch64",
        "getOSType": _system,
        "is64Bit": returns(True),
        "isWindowsCE isAndroid isSolaris isAIX isFreeBSD isOpenBSD isNetBSD": returns(False),
        "isPPC isSPARC isMIPS isLoongArch isGNU iskFreeBSD": returns(False),
    },
)
FIELDS[_PLATFORM, "ARCH"] = _architecture
FIELDS[_PLATFORM, "RESOURCE_PREFIX"] = _prefix
