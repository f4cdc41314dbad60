"""The parts of Kotlin's library and Apache Commons that loaders lean on and seldom bundle."""

from collections.abc import Callable

from mac_artifact_check._evaluators.jvm.jdk.files import copy
from mac_artifact_check._evaluators.jvm.jdk.reflection import equals
from mac_artifact_check._evaluators.jvm.jdk.table import (
    FIELDS,
    MODELS,
    Call,
    Model,
    define,
    returns,
)
from mac_artifact_check._evaluators.jvm.values import Value, concat, known
from mac_artifact_check._evaluators.jvm.world import World

_SYSTEM_UTILS = "org/apache/commons/lang3/SystemUtils"


def _text_test(test: Callable[[str, str], bool]) -> Model:
    def model(
        call: Call, text: Value, part: Value, ignore_case: Value, mask: int = 0, *_: Value
    ) -> bool:
        text, part = known(text), known(call.machine.text(part, call.kinds[1]))
        return test(text.lower(), part.lower()) if ignore_case and not mask else test(text, part)

    return model


def _property(name: str, test: Callable[[Value], Value] = str) -> Callable[[World], Value]:
    def read(world: World) -> Value:
        world.properties_read.add(name)
        return test(world.host.properties[name])

    return read


def _copy_url(call: Call, url: Value, file: Value, *timeouts: Value) -> None:
    copy(call, MODELS["java/net/URL", "openStream"](call, url), file)


define(
    "kotlin/jvm/internal/Intrinsics",
    {
        "areEqual": equals,
        "stringPlus": lambda call, *parts: concat(map(call.machine.text, parts)),
        "checkNotNull checkNotNullParameter checkNotNullExpressionValue": returns(None),
        "checkParameterIsNotNull checkExpressionValueIsNotNull": returns(None),
    },
)
define(
    "kotlin/text/StringsKt",
    {
        "contains contains$default": _text_test(str.__contains__),
        "startsWith startsWith$default": _text_test(str.startswith),
        "endsWith endsWith$default": _text_test(str.endswith),
        "equals equals$default": _text_test(str.__eq__),
    },
)
define(
    "org/apache/commons/io/FileUtils",
    {"copyInputStreamToFile copyToFile": copy, "copyURLToFile": _copy_url},
)
FIELDS[_SYSTEM_UTILS, "OS_NAME"] = _property("os.name")
FIELDS[_SYSTEM_UTILS, "OS_ARCH"] = _property("os.arch")
FIELDS[_SYSTEM_UTILS, "IS_OS_WINDOWS"] = lambda world: False
FIELDS[_SYSTEM_UTILS, "IS_OS_LINUX"] = _property("os.name", "Linux".__eq__)
FIELDS[_SYSTEM_UTILS, "IS_OS_MAC"] = _property("os.name", "Mac OS X".__eq__)
FIELDS[_SYSTEM_UTILS, "IS_OS_MAC_OSX"] = FIELDS[_SYSTEM_UTILS, "IS_OS_MAC"]
