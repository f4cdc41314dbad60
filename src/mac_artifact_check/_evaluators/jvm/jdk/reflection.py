"""Class, and the methods, fields and services that are reached by name."""

from collections.abc import Callable

from mac_artifact_check._classfile.reader import Access, ClassName, MemberRef, signature
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of
from mac_artifact_check._evaluators.jvm.jdk.resources import CLASS_LOADER, read_text
from mac_artifact_check._evaluators.jvm.models import Call, define, identity, returns
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    known,
)

PACKAGE = "java/lang/Package"
_METHOD, _FIELD = "java/lang/reflect/Method", "java/lang/reflect/Field"
_MODULE, _LOOKUP = "java/lang/Module", "java/lang/invoke/MethodHandles$Lookup"
_JDK_PACKAGES = ("java/", "javax/", "jdk/", "sun/", "com/sun/")
_LOADER = Instance(CLASS_LOADER)


def _for_name(call: Call, name: str, initialise: Value = True, loader: Value = None) -> Value:
    if call.kinds[0] != "Ljava/lang/String;":
        raise UndecidedError
    name = known(name).replace(".", "/")
    if call.machine.class_path.find_class(name):
        if initialise:
            call.machine.initialise(name)
        return ClassName(name)
    if name.startswith(_JDK_PACKAGES):
        return UNKNOWN
    raise ThrownError("java/lang/ClassNotFoundException")


def _takes(descriptor: str, wanted: list[Value]) -> bool:
    """Whether a method has these parameters. A primitive's class is unknown, and fits any."""
    kinds = signature(descriptor)[0]
    return len(kinds) == len(wanted) and all(
        not isinstance(given, ClassName) or kind in (f"L{given.name};", given.name)
        for kind, given in zip(kinds, wanted, strict=True)
    )


def _find_method(call: Call, this: ClassName, *arguments: Value) -> Value:
    name = known(arguments[0]) if call.name.endswith("Method") else "<init>"
    wanted = [] if arguments[-1] is None else items_of(arguments[-1])
    for owner in call.machine.class_path.ancestors(this.name):
        call.machine.budget.spend(len(owner.methods) // 8)
        for (own_name, descriptor), method in owner.methods.items():
            if own_name == name and _takes(descriptor, wanted):
                return Instance(_METHOD, method)
    return UNKNOWN


def _wrapping(call: Callable[[], Value]) -> Value:
    try:
        return call()
    except ThrownError as thrown:
        cause = thrown.exception
        wrapper = "java/lang/reflect/InvocationTargetException"
        raise ThrownError(Instance(wrapper, cause.state, {"cause": cause})) from None


def _invoke(call: Call, this: Instance, receiver: Value, given: Value) -> Value:
    method, arguments = this.state, [] if given is None else items_of(given)
    if method.access & Access.STATIC:
        return _wrapping(lambda: call.machine.invoke(method.member, "static", arguments))
    return _wrapping(lambda: call.machine.invoke(method.member, "virtual", [receiver, *arguments]))


def _construct(call: Call, this: Instance, given: Value) -> Value:
    arguments = [] if given is None else items_of(given)
    return _wrapping(lambda: call.machine.construct(this.state.member, arguments))


def _new_instance(call: Call, kind: ClassName) -> Instance:
    if not call.machine.class_path.find_class(kind.name):
        raise UndecidedError
    return call.machine.construct(MemberRef(kind.name, "<init>", "()V"), [])


def _find_field(call: Call, this: ClassName, name: str) -> Value:
    owners = (c for c in call.machine.class_path.ancestors(this.name) if known(name) in c.fields)
    return next((Instance(_FIELD, MemberRef(c.name, name, "")) for c in owners), UNKNOWN)


def _read_field(call: Call, this: Instance, holder: Value) -> Value:
    if isinstance(holder, Instance):
        return holder.fields.get(this.state.name, UNKNOWN)
    return UNKNOWN if holder is UNKNOWN else call.machine.get_static(this.state)


def _services(call: Call, kind: ClassName, *loader: Value) -> Instance:
    if call.kinds[0] != "Ljava/lang/Class;":
        raise UndecidedError
    resource = "META-INF/services/" + kind.name.replace("/", ".")
    text = read_text(call, resource) if resource in call.machine.class_path.resources else ""
    names = filter(None, (line.partition("#")[0].strip() for line in text.splitlines()))
    providers = [_new_instance(call, ClassName(name.replace(".", "/"))) for name in names]
    return Instance("java/util/ServiceLoader", providers)


def _parent(call: Call, this: ClassName) -> Value:
    found = call.machine.class_path.find_class(this.name)
    return ClassName(found.parent) if found and found.parent else UNKNOWN


def _caller(call: Call, level: int) -> Value:
    callers = call.machine.callers
    return ClassName(callers[-level].owner) if len(callers) >= level else UNKNOWN


def _package_name(name: str) -> str:
    return name.rpartition("/")[0].replace("/", ".")


define(
    "java/lang/Class",
    {
        "forName": _for_name,
        "getName getTypeName": lambda call, this: this.name.replace("/", "."),
        "getCanonicalName": lambda call, this: this.name.replace("/", ".").replace("$", "."),
        "getSimpleName": lambda call, this: this.name.replace("$", "/").rpartition("/")[2],
        "getPackageName": lambda call, this: _package_name(this.name),
        "getPackage": lambda call, this: Instance(PACKAGE, this.name),
        "getModule": lambda call, this: Instance(_MODULE),
        "getClassLoader": returns(_LOADER),
        "getSuperclass": _parent,
        "asSubclass": identity,
        "cast": lambda call, this, value: value,
        "isInstance": lambda call, this, value: call.machine.is_instance(value, this.name),
        "desiredAssertionStatus": returns(False),
        "getMethod getDeclaredMethod getConstructor getDeclaredConstructor": _find_method,
        "getField getDeclaredField": _find_field,
        "newInstance": _new_instance,
    },
)
define(_METHOD, {"invoke": _invoke, "newInstance": _construct})
define(_FIELD, {"get getInt getLong getBoolean": _read_field})
define(f"{_METHOD} {_FIELD}", {"setAccessible": returns(None)})
define(PACKAGE, {"getName": lambda call, this: _package_name(this.state)})
define(_MODULE, {"isNamed": returns(False), "getName": returns(None)})
define(
    CLASS_LOADER,
    {
        "getSystemClassLoader": returns(_LOADER),
        "loadClass": lambda call, this, name: _for_name(call, name, False),
    },
)
define("java/lang/Thread", {"getContextClassLoader": returns(_LOADER)})
define(
    "java/lang/invoke/MethodHandles", {"lookup": lambda call: Instance(_LOOKUP, _caller(call, 1))}
)
define(_LOOKUP, {"lookupClass": lambda call, this: this.state})
define("java/lang/StackWalker", {"getCallerClass": lambda call, this: _caller(call, 2)})
define("java/util/ServiceLoader", {"load": _services})
