"""The parts of Kotlin's library that loaders use, for jars that are given without it."""

from collections.abc import Callable

from mac_artifact_check._evaluators.jvm.jdk import patterns
from mac_artifact_check._evaluators.jvm.jdk.containers import items_of, listed, new_list, new_set
from mac_artifact_check._evaluators.jvm.jdk.files import write
from mac_artifact_check._evaluators.jvm.jdk.maps import new_map
from mac_artifact_check._evaluators.jvm.jdk.objects import equals
from mac_artifact_check._evaluators.jvm.jdk.paths import FILE, path_of
from mac_artifact_check._evaluators.jvm.jdk.strings import replace
from mac_artifact_check._evaluators.jvm.models import (
    MODELS,
    Call,
    Model,
    define,
    returns,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import (
    NULL_POINTER,
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    concat,
    known,
)

_LAZY, _PAIR = "kotlin/Lazy", "kotlin/Pair"


def _on_text(function: Callable[..., Value], parts: int = 1) -> Model:
    """Model a string function with `parts` more strings. Its last option may ignore case."""

    def model(call: Call, text: Value, *rest: Value) -> Value:
        given = [known(text), *map(known, map(call.machine.text, rest[:parts], call.kinds[1:]))]
        # A `$default` function is given a mask of the options that were left out.
        options = () if call.name.endswith("$default") and rest[-2] else rest[parts : parts + 1]
        if any(options):
            if not isinstance(function(*given), bool):
                raise UndecidedError
            given = [each.lower() for each in given]
        return function(*given)

    return model


def _not_null(call: Call, value: Value, *message: Value) -> None:
    if value is None:
        raise ThrownError(NULL_POINTER)


def _lazy_value(call: Call, this: Instance) -> Value:
    if "value" not in this.fields:
        this.fields["value"] = call.machine.apply(this.state, "invoke")
    return this.fields["value"]


def _map_of(call: Call, *pairs: Value) -> Instance:
    return new_map(call, *(part for pair in listed(call, *pairs) for part in pair.state))


define(
    "kotlin/jvm/internal/Intrinsics",
    {
        "areEqual": equals,
        "stringPlus": lambda call, *parts: concat(map(call.machine.text, parts)),
        "checkNotNull checkNotNullExpressionValue checkExpressionValueIsNotNull": _not_null,
        "checkNotNullParameter checkParameterIsNotNull": returns(None),
    },
)
_TEXT: dict[str, Model] = {
    "contains": _on_text(str.__contains__),
    "startsWith": _on_text(str.startswith),
    "endsWith": _on_text(str.endswith),
    "equals": _on_text(str.__eq__),
    "removePrefix": _on_text(str.removeprefix),
    "removeSuffix": _on_text(str.removesuffix),
    "replace": _on_text(replace, 2),
    "substringBefore": _on_text(lambda text, mark: text.split(mark, 1)[0]),
    "substringAfter": _on_text(lambda text, mark: text.split(mark, 1)[-1]),
    "substringBeforeLast": _on_text(lambda text, mark: text.rsplit(mark, 1)[0]),
    "substringAfterLast": _on_text(lambda text, mark: text.rsplit(mark, 1)[-1]),
}
define("kotlin/text/StringsKt", {f"{name} {name}$default": each for name, each in _TEXT.items()})
define(
    "kotlin/text/StringsKt",
    {name: MODELS["java/lang/String", name] for name in ("trim", "isBlank")},
)
define(
    "kotlin/collections/CollectionsKt",
    {
        "listOf mutableListOf arrayListOf emptyList": lambda call, *given: new_list(
            listed(call, *given)
        ),
        "contains": MODELS["java/util/ArrayList", "contains"],
    },
)
define("kotlin/collections/ArraysKt", {"contains": MODELS["java/util/ArrayList", "contains"]})
define("kotlin/collections/SetsKt", {"setOf": lambda call, *given: new_set(listed(call, *given))})
define("kotlin/collections/MapsKt", {"mapOf mutableMapOf emptyMap": _map_of})
define("kotlin/enums/EnumEntriesKt", {"enumEntries": lambda call, items: new_list(items_of(items))})
define("kotlin/TuplesKt", {"to": lambda call, *pair: Instance(_PAIR, pair)})
define(
    _PAIR,
    {
        "<init>": lambda call, this, *pair: set_state(this, pair),
        "getFirst component1": lambda call, this: this.state[0],
        "getSecond component2": lambda call, this: this.state[1],
    },
)
define(
    "kotlin/text/Regex",
    {
        "<init>": lambda call, this, pattern: set_state(this, (pattern, 0)),
        "matches": lambda call, this, text: patterns.matches(call, text, this),
        "replace": lambda call, this, text, new: (
            patterns.replace(call, text, this, new) if isinstance(new, str) else UNKNOWN
        ),
    },
)
define("kotlin/LazyKt", {"lazy": lambda call, *given: Instance(_LAZY, given[-1])})
define(_LAZY, {"getValue": _lazy_value})
define(
    "kotlin/io/FilesKt",
    {
        "writeBytes": write,
        "resolve": lambda call, folder, name: Instance(FILE, path_of(call, folder, name)),
    },
)
