"""Regular expressions. A pattern is run only if its worst case is known to be small."""

import re
import warnings

from mac_artifact_check._evaluators.jvm.models import Call, define
from mac_artifact_check._evaluators.jvm.values import (
    Instance,
    UndecidedError,
    Value,
    array,
    concat,
    known,
)
from mac_artifact_check._evaluators.regex_cost import REGEX_PATHS, worst_case

_MAX_PATTERN = 256
_CASE_INSENSITIVE = 2
_CLASSES = {"Alnum": "a-zA-Z0-9", "Alpha": "a-zA-Z", "Digit": "0-9", "Space": r"\s"}


def _compile(call: Call, pattern: Value, subject: str) -> re.Pattern[str]:
    source, flags = pattern.state if isinstance(pattern, Instance) else (pattern, 0)
    if len(known(source)) > _MAX_PATTERN or flags & ~_CASE_INSENSITIVE:
        raise UndecidedError
    source = re.sub(r"\\Q(.*?)\\E", lambda quoted: re.escape(quoted[1]), source)
    for name, members in _CLASSES.items():
        source = source.replace(rf"[^\p{{{name}}}]", f"[^{members}]")
        source = source.replace(rf"\p{{{name}}}", f"[{members}]")
    ways = worst_case(source, len(known(subject)))
    if ways is None or ways > REGEX_PATHS:
        raise UndecidedError
    call.machine.budget.spend(len(source) + ways * len(source) // 4000)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # syntax that Java reads otherwise, such as [a&&b]
        try:
            return re.compile(source, re.ASCII | (re.IGNORECASE if flags else 0))
        except (re.error, Warning) as failure:
            raise UndecidedError from failure


def _split(call: Call, subject: str, pattern: Value, limit: int = 0) -> Instance:
    parts: list[str] = []
    position = 0
    for match in _compile(call, pattern, subject).finditer(subject):
        if match.end() and len(parts) + 1 != limit:
            parts.append(subject[position : match.start()])
            position = match.end()
    parts.append(subject[position:])
    while limit == 0 and subject and parts and not parts[-1]:
        parts.pop()
    return array(parts)


def replace(call: Call, subject: str, pattern: Value, replacement: str) -> str:
    pieces, text, position = re.split(r"(\\.|\$\d)", replacement), "", 0
    for match in _compile(call, pattern, subject).finditer(subject):
        call.machine.budget.spend(len(pieces))
        filled = (
            piece if n % 2 == 0 else piece[1] if piece[0] == "\\" else match[int(piece[1])] or ""
            for n, piece in enumerate(pieces)
        )
        text, position = concat([text, subject[position : match.start()], *filled]), match.end()
        if call.name == "replaceFirst":
            break
    return concat([text, subject[position:]])


def matches(call: Call, subject: str, pattern: Value) -> bool:
    return bool(_compile(call, pattern, subject).fullmatch(subject))


def _match(matcher: Instance) -> re.Match[str]:
    if not isinstance(match := matcher.fields.get("match"), re.Match):
        raise UndecidedError  # the search was not followed, and a guess led here
    return match


def _advance(call: Call, this: Instance) -> bool:
    pattern, subject = this.state
    compiled, last = _compile(call, pattern, subject), this.fields.get("match")
    if call.name == "find":
        start = max(last.end(), last.start() + 1) if last else 0
        match = compiled.search(subject, start) if start <= len(subject) else None
    else:
        match = (compiled.fullmatch if call.name == "matches" else compiled.match)(subject)
    this.fields["match"] = match
    return bool(match)


define(
    "java/lang/String",
    {"matches": matches, "split": _split, "replaceAll replaceFirst": replace},
)
define(
    "java/util/regex/Pattern",
    {
        "compile": lambda call, text, flags=0: Instance("java/util/regex/Pattern", (text, flags)),
        "quote": lambda call, text: concat([r"\Q", text, r"\E"]),
        "matches": lambda call, pattern, subject: matches(call, subject, pattern),
        "split": lambda call, this, subject, *limit: _split(call, subject, this, *limit),
        "matcher": lambda call, this, subject: Instance(
            "java/util/regex/Matcher", (this, call.machine.text(subject))
        ),
    },
)
define(
    "java/util/regex/Matcher",
    {
        "matches find lookingAt": _advance,
        "group": lambda call, this, group=0: _match(this)[group],
        "groupCount": lambda call, this: _match(this).re.groups,
        "start": lambda call, this, group=0: _match(this).start(group),
        "end": lambda call, this, group=0: _match(this).end(group),
        "replaceAll replaceFirst": lambda call, this, text: replace(
            call, this.state[1], this.state[0], text
        ),
    },
)
