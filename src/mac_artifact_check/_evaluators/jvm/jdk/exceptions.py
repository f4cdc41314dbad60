"""Which of the JDK's exceptions a `catch` takes, and what they say."""

from mac_artifact_check._evaluators.jvm.values import UNKNOWN, Instance, Value

_CHILDREN = {
    "java/lang/LinkageError": (
        "UnsatisfiedLinkError NoClassDefFoundError ExceptionInInitializerError"
    ),
    "java/io/IOException": "FileNotFoundException NoSuchFileException MalformedURLException",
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


def exception_lineage(name: str) -> list[str]:
    """An exception class and its superclasses; nothing for any other class."""
    if name == "java/lang/Throwable":
        return [name]
    if not name.endswith(("Exception", "Error")):
        return []
    usual = "java/lang/Error" if name.endswith("Error") else "java/lang/RuntimeException"
    return [name, *exception_lineage(_PARENTS.get(name.rpartition("/")[2], usual))]


def call_on_exception(name: str, arguments: list[Value]) -> Value:
    """An exception keeps its message, or else its cause's."""
    this, given, *_ = *arguments, None, None
    if not isinstance(this, Instance):
        return UNKNOWN
    if name == "<init>":
        this.state = given.state if isinstance(given, Instance) else given
    return this.state if name == "getMessage" and isinstance(this.state, str) else UNKNOWN
