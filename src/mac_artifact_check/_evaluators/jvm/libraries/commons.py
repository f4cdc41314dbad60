"""The parts of Apache Commons that loaders lean on and seldom bundle."""

from collections.abc import Callable

from mac_artifact_check._evaluators.jvm.jdk.files import copy
from mac_artifact_check._evaluators.jvm.jdk.urls import open_url
from mac_artifact_check._evaluators.jvm.models import FIELDS, define
from mac_artifact_check._evaluators.jvm.values import Value
from mac_artifact_check._evaluators.jvm.world import World

_SYSTEM_UTILS = "org/apache/commons/lang3/SystemUtils"


def _property(name: str, test: Callable[[Value], Value] = str) -> Callable[[World], Value]:
    def read(world: World) -> Value:
        world.properties_read.add(name)
        return test(world.host.properties[name])

    return read


define(
    "org/apache/commons/io/FileUtils",
    {
        "copyInputStreamToFile copyToFile copyFile": copy,
        "copyURLToFile": lambda call, url, file, *timeouts: copy(call, open_url(call, url), file),
    },
)
FIELDS[_SYSTEM_UTILS, "OS_NAME"] = _property("os.name")
FIELDS[_SYSTEM_UTILS, "OS_ARCH"] = _property("os.arch")
FIELDS[_SYSTEM_UTILS, "IS_OS_WINDOWS"] = _property(
    "os.name", lambda name: name.startswith("Windows")
)
FIELDS[_SYSTEM_UTILS, "IS_OS_LINUX"] = _property("os.name", "Linux".__eq__)
FIELDS[_SYSTEM_UTILS, "IS_OS_MAC"] = _property("os.name", "Mac OS X".__eq__)
FIELDS[_SYSTEM_UTILS, "IS_OS_MAC_OSX"] = FIELDS[_SYSTEM_UTILS, "IS_OS_MAC"]
