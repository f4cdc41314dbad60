"""URL and URI, each of which keeps its text, and the location of a class's own jar."""

from urllib.parse import unquote_plus

from mac_artifact_check._evaluators.jvm.hosts import JAR
from mac_artifact_check._evaluators.jvm.jdk.resources import IN_JAR, URL, open_resource
from mac_artifact_check._evaluators.jvm.models import Call, define, identity, returns
from mac_artifact_check._evaluators.jvm.values import (
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    concat,
    known,
)

URI, CONNECTION = "java/net/URI", "java/net/JarURLConnection"
JAR_FILE, JAR_ENTRY = "java/util/jar/JarFile", "java/util/jar/JarEntry"
_DOMAIN, _CODE_SOURCE = "java/security/ProtectionDomain", "java/security/CodeSource"


def _scheme(call: Call, this: Instance) -> str:
    return str(known(this.state.partition(":")[0]))


def _rest(call: Call, this: Instance) -> str:
    scheme = _scheme(call, this)
    if scheme not in ("jar", "file"):
        raise UndecidedError
    return str(this.state.removeprefix(f"{scheme}:"))


def local_path(call: Call, url: Instance) -> str:
    """Return the path that a `file:` or `jar:` address stands for."""
    return "/" + _rest(call, url).removeprefix("file:").lstrip("/")


def _resource(url: Instance) -> str:
    if IN_JAR not in url.state:
        raise UndecidedError
    return str(url.state.partition(IN_JAR)[2])


def open_url(call: Call, url: Instance) -> Value:
    found = call.world.request(resource := _resource(url))
    if not found:
        raise ThrownError("java/io/FileNotFoundException")
    return open_resource(call, resource)


def _start(call: Call, this: Instance, *parts: Value) -> None:
    if call.kinds == (f"L{URL};", "Ljava/lang/String;") and not parts[1].startswith(("/", ".")):
        this.state = concat([*parts[0].state.rpartition("/")[:2], parts[1]])
    else:
        this.state = UNKNOWN if parts[1:] else parts[0]


def _converted(kind: str) -> Value:
    return lambda call, this: Instance(kind, this.state)


define(
    f"{URL} {URI}",
    {
        "<init>": _start,
        "toString toExternalForm toASCIIString": lambda call, this: this.state,
        "getProtocol getScheme": _scheme,
        "getFile getSchemeSpecificPart getRawSchemeSpecificPart": _rest,
        "getPath getRawPath": lambda call, this: (
            None if (this.type, _scheme(call, this)) == (URI, "jar") else _rest(call, this)
        ),
        "normalize": identity,
        "toURI": _converted(URI),
        "toURL": _converted(URL),
        "openConnection": _converted(CONNECTION),
        "openStream": open_url,
    },
)
define(URI, {"create": lambda call, text: Instance(URI, text)})
define(
    CONNECTION,
    {
        "getInputStream": open_url,
        "getEntryName": lambda call, this: _resource(this),
        "getJarEntry": lambda call, this: Instance(JAR_ENTRY, _resource(this)),
        "getJarFile": lambda call, this: Instance(JAR_FILE),
        "getJarFileURL": lambda call, this: Instance(URL, f"file:{JAR}"),
        "setUseCaches connect": returns(None),
    },
)
define("java/net/URLDecoder", {"decode": lambda call, text, *charset: unquote_plus(text + "")})
define("java/lang/Class", {"getProtectionDomain": lambda call, this: Instance(_DOMAIN)})
define(_DOMAIN, {"getCodeSource": lambda call, this: Instance(_CODE_SOURCE)})
define(_CODE_SOURCE, {"getLocation": lambda call, this: Instance(URL, f"file:{JAR}")})
