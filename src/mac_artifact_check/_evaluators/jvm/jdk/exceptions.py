"""Which of the JDK's exceptions a `catch` takes, and what they say."""

from functools import lru_cache

from mac_artifact_check._evaluators.jvm.models import Call
from mac_artifact_check._evaluators.jvm.values import UNKNOWN, Instance, Value

_CHILDREN = {
    "java/lang/LinkageError": (
        "UnsatisfiedLinkError NoClassDefFoundError ExceptionInInitializerError"
    ),
    "java/io/IOException": (
        "FileNotFoundException NoSuchFileException MalformedURLException FileAlreadyExistsException"
    ),
    "java/lang/ReflectiveOperationException": (
        "ClassNotFoundException NoSuchMethodException NoSuchFieldException "
        "InvocationTargetException IllegalAccessException InstantiationException"
    ),
    "java/lang/IllegalArgumentException": "NumberFormatException",
    "java/lang/IndexOutOfBoundsException": (
        "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException"
    ),
    "java/lang/Exception": (
        "IOException RuntimeException ReflectiveOperationException InterruptedException "
        "URISyntaxException PrivilegedActionException"
    ),
    "java/lang/Throwable": "Exception Error",
}
_PARENTS = {child: parent for parent, children in _CHILDREN.items() for child in children.split()}


@lru_cache(maxsize=4096)
def exception_lineage(name: str) -> list[str]:
    """An exception class and its superclasses; nothing for any other class."""
    if name == "java/lang/Throwable":
        return [name]
    if not name.endswith(("Exception", "Error")):
        return []
    usual = "java/lang/Error" if name.endswith("Error") else "java/lang/RuntimeException"
    return [name, *exception_lineage(_PARENTS.get(name.rpartition("/")[2], usual))]


def call_on_exception(call: Call, this: Value = None, *given: Value) -> Value:
    """An exception keeps its cause, and its message or else its cause's."""
    if not isinstance(this, Instance):
        return UNKNOWN
    if call.name in ("<init>", "initCause"):
        if given and call.kinds[-1] == "Ljava/lang/Throwable;":
            this.fields["cause"] = given[-1]
        if given and call.name == "<init>":
            this.state = given[0].state if isinstance(given[0], Instance) else given[0]
        return this
    if call.name in ("getCause", "getTargetException"):
        return this.fields.get("cause")
    is_message = call.name in ("getMessage", "getLocalizedMessage")
    return this.state if is_message and isinstance(this.state, str) else UNKNOWN
