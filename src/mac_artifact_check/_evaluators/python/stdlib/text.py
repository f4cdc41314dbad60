"""String methods and regular expressions."""

import fnmatch
import re
import string
import warnings
from functools import partial
from typing import Any

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.operations import collect, is_plain, really
from mac_artifact_check._evaluators.python.state import RunState
from mac_artifact_check._evaluators.python.stdlib.table import define
from mac_artifact_check._evaluators.python.values import NotModelledError, PyObject, PyValue
from mac_artifact_check._evaluators.regex_cost import REGEX_PATHS, worst_case

_METHODS = (
    "lower upper casefold title capitalize strip lstrip rstrip startswith endswith split rsplit "
    "splitlines partition rpartition removeprefix removesuffix find rfind index count isdigit"
)
_WIDE = re.compile(r"\d{3}|\{")
_LONGEST_PATTERN = 256


def format_value(value: PyValue, spec: str) -> str:
    if _WIDE.search(spec):
        raise NotModelledError
    return format(value, spec)


def _format(state: RunState, template: str, *values: PyValue, **named: PyValue) -> PyValue:
    fields = [(field or "", spec or "") for _, field, spec, _ in string.Formatter().parse(template)]
    if len(fields) > 32 or any("." in field or _WIDE.search(spec) for field, spec in fields):
        raise NotModelledError
    return really(state, template.format, *values, **named)


def _replace(text: str, old: str, new: str, count: int = -1) -> str:
    if text.count(old) * len(new) > bounds.STRING_LENGTH:
        raise NotModelledError
    return text.replace(old, new, count)


def _join(separator: str, items: list[str]) -> str:
    if len(separator) * len(items) > bounds.STRING_LENGTH:
        raise NotModelledError
    return separator.join(items)


def _compile(state: RunState, pattern: PyValue, subject: str, flags: int = 0) -> re.Pattern[str]:
    """Compiles a pattern only if its worst case on this subject is known to be small."""
    if isinstance(pattern, PyObject):
        pattern, flags = pattern.names["pattern"], pattern.names["flags"]
    if not (isinstance(pattern, str) and isinstance(subject, str)) or flags not in (0, re.I):
        raise NotModelledError
    ways = worst_case(pattern, len(subject)) if len(pattern) <= _LONGEST_PATTERN else None
    if ways is None or ways > REGEX_PATHS:
        raise NotModelledError
    state.spend(len(pattern) + ways * len(pattern) // 4000)
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern, flags)
    except re.error:
        raise NotModelledError from None


def _search(how: str, state: RunState, pattern: PyValue, subject: str, flags: int = 0) -> PyValue:
    found = getattr(_compile(state, pattern, subject, flags), how)(subject)
    return PyObject("Match", {"match": found}) if isinstance(found, re.Match) else found


def _substitute(state: RunState, pattern: PyValue, new: str, subject: str) -> str:
    if "\\" in new or len(new) * len(subject) > 4 * bounds.STRING_LENGTH:
        raise NotModelledError
    return _compile(state, pattern, subject).sub(new, subject)


def matches_glob(state: RunState, name: str, pattern: str) -> bool:
    if not is_plain(state, name) or len(pattern) > _LONGEST_PATTERN:
        raise NotModelledError
    state.spend(1 + len(name) * len(pattern) // 4000)
    return fnmatch.fnmatchcase(name, pattern)


def _of_match(name: str, state: RunState, match: PyObject, *groups: PyValue) -> Any:
    return really(state, getattr(match.names["match"], name), *groups)


def _real(method: Any) -> Any:
    return lambda state, *values, **named: really(state, method, *values, **named)


define("str", {name: _real(getattr(str, name)) for name in _METHODS.split()})
define(
    "str",
    {
        "format": _format,
        "replace": _real(_replace),
        "join": lambda state, text, items: really(state, _join, text, collect(state, items)),
        "encode": lambda state, text, *codec, **named: really(state, str.encode, text),
    },
)
define("bytes", {"decode": lambda state, data, *codec, **named: really(state, bytes.decode, data)})
define(
    "re Pattern",
    {"sub": _substitute}
    | {how: partial(_search, how) for how in ("match", "search", "fullmatch", "findall", "split")},
)
define(
    "re",
    {
        "compile": lambda state, text, flags=0: PyObject(
            "Pattern", {"pattern": text, "flags": flags}
        ),
        "escape": _real(re.escape),
    },
)
define("Match", {n: partial(_of_match, n) for n in ("group", "groups", "groupdict", "__getitem__")})
define("fnmatch", {"fnmatch fnmatchcase": matches_glob})
