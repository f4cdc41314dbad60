"""Object, Enum, Class, and calls made by name."""

from mac_artifact_check._classfile.reader import Access, ClassName, MemberRef, signature
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of, new_list
from mac_artifact_check._evaluators.jvm.jdk.resources import CLASS_LOADER, read_text
from mac_artifact_check._evaluators.jvm.jdk.table import Call, define, returns, set_state
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    known,
)
from mac_artifact_check._formats.jar import NESTED, manifest

_PACKAGE, _METHOD = "java/lang/Package", "java/lang/reflect/Method"
_JDK_PACKAGES = ("java/", "javax/", "jdk/", "sun/", "com/sun/")
_LOADER = Instance(CLASS_LOADER)


def equals(call: Call, this: Value, other: Value) -> bool:
    if isinstance(this, Instance) and isinstance(this.state, str | list | dict) and other:
        raise UndecidedError
    return bool(known(this) == known(other))


def _class_of(call: Call, this: Value) -> ClassName:
    return ClassName("java/lang/String" if isinstance(this, str) else this.type)


def _for_name(call: Call, name: str, initialise: Value = True, *loader: Value) -> Value:
    name = known(name).replace(".", "/")
    if call.machine.class_path.find_class(name):
        if initialise:
            call.machine.initialise(name)
        return ClassName(name)
    if name.startswith(_JDK_PACKAGES):
        return UNKNOWN
    raise ThrownError("java/lang/ClassNotFoundException")


def _enum_constant(call: Call, kind: ClassName, name: str) -> Value:
    constants = _enum_constants(call, kind)
    for constant in items_of(constants):
        if constant.state[0] == known(name):
            return constant
    raise ThrownError("java/lang/IllegalArgumentException")


def _enum_constants(call: Call, kind: ClassName) -> Value:
    return call.machine.invoke(MemberRef(kind.name, "values", f"()[L{kind.name};"), "static", [])


def _find_method(call: Call, this: ClassName, *arguments: Value) -> Value:
    name = known(arguments[0]) if call.name.endswith("Method") else "<init>"
    count = 0 if arguments[-1] is None else len(arguments[-1].state)
    for owner in call.machine.class_path.ancestors(this.name):
        call.machine.budget.spend(len(owner.methods) // 8)
        for (own_name, descriptor), method in owner.methods.items():
            if own_name == name and len(signature(descriptor)[0]) == count:
                return Instance(_METHOD, method)
    return UNKNOWN


def _invoke(call: Call, this: Instance, receiver: Value, given: Value) -> Value:
    method, arguments = this.state, [] if given is None else items_of(given)
    if method.access & Access.STATIC:
        return call.machine.invoke(method.member, "static", arguments)
    return call.machine.invoke(method.member, "virtual", [receiver, *arguments])


def _new_instance(call: Call, kind: ClassName) -> Instance:
    return call.machine.construct(MemberRef(kind.name, "<init>", "()V"), [])


def _services(call: Call, kind: ClassName, *loader: Value) -> Instance:
    resource = "META-INF/services/" + kind.name.replace("/", ".")
    text = read_text(call, resource) if resource in call.machine.class_path.resources else ""
    names = filter(None, (line.partition("#")[0].strip() for line in text.splitlines()))
    return new_list(_new_instance(call, ClassName(name.replace(".", "/"))) for name in names)


def _manifest_entry(call: Call, this: Instance) -> Value:
    class_path, resource = call.machine.class_path, f"{this.state}.class"
    jar = "".join(class_path.resources[resource].path.rpartition(NESTED)[:2])
    key = call.name.removeprefix("get").lower().replace("tion", "tion-")
    call.machine.budget.spend(1000)
    return manifest(class_path.owner(resource), jar).get(key)


def _package_name(name: str) -> str:
    return name.rpartition("/")[0].replace("/", ".")


define(
    "java/lang/Object",
    {"<init>": returns(None), "equals": equals, "getClass": _class_of},
)
define(
    "java/util/Objects",
    {
        "equals": equals,
        "isNull": lambda call, value: known(value) is None,
        "nonNull": lambda call, value: known(value) is not None,
        "requireNonNullElse": lambda call, value, other: other if value is None else value,
        "toString": lambda call, value, other="null": (
            other if value is None else call.machine.text(value)
        ),
    },
)
define(
    "java/lang/Enum",
    {
        "<init>": lambda call, this, name, ordinal: set_state(this, (name, ordinal)),
        "name toString": lambda call, this: this.state[0],
        "ordinal": lambda call, this: this.state[1],
        "equals": equals,
        "getClass getDeclaringClass": _class_of,
        "valueOf": _enum_constant,
    },
)
define(
    "java/lang/Class",
    {
        "forName": _for_name,
        "getName getCanonicalName getTypeName": lambda call, this: this.name.replace("/", "."),
        "getSimpleName": lambda call, this: this.name.replace("$", "/").rpartition("/")[2],
        "getPackageName": lambda call, this: _package_name(this.name),
        "getPackage": lambda call, this: Instance(_PACKAGE, this.name),
        "getClassLoader": returns(_LOADER),
        "getEnumConstants": _enum_constants,
        "desiredAssertionStatus": returns(False),
        "getMethod getDeclaredMethod getConstructor getDeclaredConstructor": _find_method,
        "newInstance": _new_instance,
    },
)
define(
    _METHOD,
    {
        "invoke": _invoke,
        "newInstance": lambda call, this, given: call.machine.construct(
            this.state.member, items_of(given)
        ),
    },
)
define(
    _PACKAGE,
    {
        "getName": lambda call, this: _package_name(this.state),
        "getImplementationVersion getImplementationTitle getSpecificationVersion": _manifest_entry,
    },
)
define(
    CLASS_LOADER,
    {
        "getSystemClassLoader": returns(_LOADER),
        "loadClass": lambda call, this, name: _for_name(call, name, False),
    },
)
define("java/lang/Thread", {"getContextClassLoader": returns(_LOADER)})
define(
    "java/util/EnumSet",
    {"allOf": lambda call, kind: new_list(items_of(_enum_constants(call, kind)))},
)
define("java/util/ServiceLoader", {"load": _services})
