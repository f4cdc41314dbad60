"""String, and the classes that build and split strings."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import count

from mac_artifact_check._evaluators.jvm.bounds import STRING_LENGTH
from mac_artifact_check._evaluators.jvm.jdk.containers import ITERATOR, items_of, new_iterator
from mac_artifact_check._evaluators.jvm.models import (
    MODELS,
    Call,
    Model,
    define,
    identity,
    set_state,
)
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    UNKNOWN,
    Instance,
    ThrownError,
    Value,
    array,
    concat,
    fits,
    known,
    wrap,
)

_FORMAT = re.compile(r"%(?:(\d{1,3})\$)?([-#+ 0,(\d.]{0,8})([a-zA-Z%])")


def text_of(call: Call, value: Value, position: int = -1) -> str:
    """An argument as text, whether it is a string, a char or an array of chars."""
    kind = call.kinds[position]
    if kind == "[C":
        return concat(map(chr, value.state))
    return call.machine.text(value, kind)


def join(call: Call, separator: str, items: Iterable[Value]) -> str:
    parts = (part for item in items for part in (separator, call.machine.text(item)))
    next(parts, None)
    return concat(parts)


def _exact(function: Callable[..., Value]) -> Model:
    """A model that needs its receiver and arguments in full."""
    return lambda call, this, *rest: function(known(this + ""), *map(known, rest))


def _find(call: Call, this: str, wanted: Value, start: int | None = None) -> int:
    needle = known(chr(wanted) if isinstance(wanted, int) else wanted)
    if call.name == "indexOf":
        return str.find(known(this), needle, max(start or 0, 0))
    return str.rfind(known(this), needle, 0, None if start is None else start + len(needle))


def substring(text: str, start: int, end: int | None = None) -> str:
    end = len(text) if end is None else end
    if not 0 <= start <= end <= len(text):
        raise ThrownError("java/lang/StringIndexOutOfBoundsException")
    return text[start:end]


def _substring(call: Call, this: str, start: int, end: int | None = None) -> str:
    known(this[:start] if end is None else this[:end])
    return substring(this, start, end)


def _starts_with(call: Call, this: str, prefix: str, offset: int = 0) -> Value:
    head = this[offset:].partition(HOLE)[0]
    if HOLE in this and len(head) < len(prefix) and prefix.startswith(head):
        return UNKNOWN
    return head.startswith(known(prefix))


def _region_matches(this: str, *arguments: Value) -> bool:
    *ignore_case, start, other, other_start, length = arguments
    ours, theirs = this[start : start + length], other[other_start : other_start + length]
    return len(ours) == length and bool(
        ours.lower() == theirs.lower() if any(ignore_case) else ours == theirs
    )


def _compare(this: str, other: str) -> int:
    differences = (ord(a) - ord(b) for a, b in zip(this, other, strict=False) if a != b)
    return next(differences, len(this) - len(other))


def _equals(call: Call, this: str, other: Value) -> bool:
    other = text_of(call, other) if call.name == "contentEquals" else other
    if isinstance(other, str) and HOLE not in other and not fits(this, other):
        return False
    return bool(known(this) == known(other))


def replace(text: str, old: str, new: str) -> str:
    is_short = len(text) + text.count(known(old)) * len(new) <= STRING_LENGTH
    return text.replace(old, new) if is_short else HOLE


def _format(call: Call, *arguments: Value) -> str:
    template, values = arguments[-2], items_of(arguments[-1])

    def parts() -> Iterator[str]:
        position, following = 0, count()
        for match in _FORMAT.finditer(template):
            index, flags, conversion = match.groups()
            yield template[position : match.start()]
            position = match.end()
            if conversion in "%n":
                yield "%" if conversion == "%" else "\n"
                continue
            if (number := int(index) - 1 if index else next(following)) not in range(len(values)):
                raise ThrownError("java/util/MissingFormatArgumentException")
            if conversion == "d" and isinstance(values[number], str):
                raise ThrownError("java/util/IllegalFormatConversionException")
            text = call.machine.text(values[number])
            if flags or conversion not in "sSdb":
                text = HOLE
            yield text.upper() if conversion == "S" else text
        yield template[position:]

    return concat(parts())


def _message_format(call: Call, template: str, values: Instance) -> str:
    parts = re.split(r"\{(\d)\}", template)
    if any("'" in part or "{" in part for part in parts):
        return HOLE
    return concat(
        call.machine.text(values.state[int(p)]) if n % 2 else p for n, p in enumerate(parts)
    )


def _construct(call: Call, this: Instance, source: Value = "", *rest: Value) -> str:
    if call.kinds[:1] == ("[B",):
        return (
            HOLE
            if len(rest) > 1
            else concat([bytes(b & 0xFF for b in source.state).decode(errors="replace")])
        )
    text = text_of(call, source, 0) if call.kinds else ""
    return substring(known(text), rest[0], sum(rest)) if rest else text


define(
    "java/lang/String java/lang/CharSequence",
    {
        "<init>": _construct,
        "toString intern": identity,
        "valueOf copyValueOf": text_of,
        "length": _exact(len),
        "isEmpty": lambda call, this: not (this.replace(HOLE, "") or known(this)),
        "isBlank": _exact(lambda this: not this.strip()),
        "charAt codePointAt": _exact(lambda this, index: ord(substring(this, index, index + 1))),
        "toCharArray": _exact(lambda this: array(map(ord, this))),
        "getBytes": lambda call, this, *charset: array(
            wrap(b, 8) for b in known(this).encode(errors="replace")
        ),
        "hashCode": _exact(lambda this: reduce(lambda h, c: wrap(31 * h + ord(c), 32), this, 0)),
        "equals contentEquals": _equals,
        "equalsIgnoreCase": _exact(lambda a, b: b is not None and a.lower() == b.lower()),
        "compareTo": _exact(_compare),
        "contains": lambda call, this, part: (
            known(text_of(call, part)) in this or not known(this + " ")
        ),
        "startsWith": _starts_with,
        "endsWith": lambda call, this, suffix: _starts_with(call, this[::-1], suffix[::-1]),
        "indexOf lastIndexOf": _find,
        "substring subSequence": _substring,
        "toLowerCase": lambda call, this, *locale: this.lower(),
        "toUpperCase": lambda call, this, *locale: concat([this.upper()]),
        "trim strip": lambda call, this: this.strip(),
        "concat": lambda call, this, other: concat(map(call.machine.text, (this, other))),
        "repeat": lambda call, this, times: concat([this] * min(times, STRING_LENGTH + 1)),
        "regionMatches": _exact(_region_matches),
        "replace": lambda call, this, *pair: replace(this, *(text_of(call, s) for s in pair)),
        "format formatted": _format,
        "join": lambda call, separator, items: join(call, separator, items_of(items)),
    },
)
define("java/text/MessageFormat", {"format": _message_format})


def _append(call: Call, this: Instance, value: Value, *span: Value) -> Instance:
    text = HOLE if span or value is UNKNOWN else text_of(call, value)
    return set_state(this, concat([this.state, text]))


def _splice(this: Instance, start: Value, end: Value, text: str = "") -> Instance:
    old, this.state = this.state, HOLE
    return set_state(this, concat([known(old)[:start], text, old[end:] if end is not None else ""]))


def _forget(call: Call, this: Instance, *ignored: Value) -> Instance:
    return set_state(this, HOLE)


define(
    "java/lang/StringBuilder java/lang/StringBuffer",
    {
        "<init>": lambda call, this, start="": set_state(
            this, "" if call.kinds in ((), ("I",)) else text_of(call, start)
        ),
        "append": _append,
        "insert": lambda call, this, at, value: _splice(this, at, at, text_of(call, value)),
        "delete replace": lambda call, this, *span: _splice(this, *span),
        "deleteCharAt": lambda call, this, at: _splice(
            this, at, UNKNOWN if at is UNKNOWN else at + 1
        ),
        "setCharAt": lambda call, this, at, c: _splice(
            this, at, UNKNOWN if at is UNKNOWN else at + 1, text_of(call, c)
        ),
        "setLength": lambda call, this, n: (
            set_state(this, "") if n == 0 else _splice(this, n, None)
        ),
        "reverse appendCodePoint": _forget,
        "toString": lambda call, this: this.state,
        "isEmpty": lambda call, this: not known(this.state),
        "length": lambda call, this: len(known(this.state)),
        "charAt": lambda call, this, at: ord(substring(known(this.state), at, at + 1)),
        "substring": lambda call, this, *span: _substring(call, this.state, *span),
        "indexOf lastIndexOf": lambda call, this, *rest: _find(call, this.state, *rest),
    },
)


def _start_joiner(
    call: Call, this: Instance, separator: str, prefix: str = "", suffix: str = ""
) -> None:
    this.state, this.fields = [], {"separator": separator, "prefix": prefix, "suffix": suffix}


define(
    "java/util/StringJoiner",
    {
        "<init>": _start_joiner,
        "add": lambda call, this, item: this.state.append(item) or this,
        "toString": lambda call, this: concat(
            [
                this.fields["prefix"],
                join(call, this.fields["separator"], this.state),
                this.fields["suffix"],
            ]
        ),
    },
)


def _tokenize(call: Call, this: Instance, text: str, separators: str = " \t\n\r\f") -> None:
    parts = known(text).translate(dict.fromkeys(map(ord, known(separators)), HOLE)).split(HOLE)
    this.state = new_iterator(filter(None, parts)).state


define(
    "java/util/StringTokenizer",
    {
        "<init>": _tokenize,
        "hasMoreTokens hasMoreElements": MODELS[ITERATOR, "hasNext"],
        "nextToken nextElement": MODELS[ITERATOR, "next"],
        "countTokens": lambda call, this: len(this.state),
    },
)
