"""Boxes, parsing and characters."""

import re
import string

from mac_artifact_check._evaluators.jvm.arithmetic import convert
from mac_artifact_check._evaluators.jvm.models import (
    FIELDS,
    Call,
    define,
    in_package,
)
from mac_artifact_check._evaluators.jvm.values import (
    ThrownError,
    UndecidedError,
    Value,
    known,
)

_BAD_NUMBER = "java/lang/NumberFormatException"


def _integer(call: Call, value: Value, radix: int = 10) -> Value:
    if call.kinds[0] != "Ljava/lang/String;":
        return value
    digits = (string.digits + string.ascii_lowercase)[:radix]
    if known(value) is None or not re.fullmatch(rf"(?i)[-+]?[{digits}]{{1,18}}", value):
        raise ThrownError(_BAD_NUMBER)
    return int(value, radix)


def _decimal(call: Call, value: Value, kind: str) -> Value:
    if call.kinds != ("Ljava/lang/String;",):
        return value
    if not re.fullmatch(r"[-+]?[0-9]{1,18}(?:\.[0-9]{0,18})?", known(value).strip()):
        # Java also reads exponents, hexadecimal and `NaN`.
        raise UndecidedError if re.search("[a-zA-Z]", value) else ThrownError(_BAD_NUMBER)
    return convert(float(value), kind)


def _to_text(call: Call, value: Value, radix: int = 10) -> str:
    if radix != 10:
        raise UndecidedError
    return call.machine.text(value, *call.kinds[:1])


def _boolean(call: Call, value: Value) -> bool:
    return known(value).lower() == "true" if isinstance(value, str) else bool(value)


def _integer_property(call: Call, name: str, default: Value = None) -> Value:
    value = known(call.world.properties.get(known(name)))
    return int(value) if value and re.fullmatch("-?[0-9]{1,18}", value) else default


define(
    in_package("java/lang", "Integer Long Short Byte Number Boolean"),
    {
        "valueOf parseInt parseLong": _integer,
        "intValue longValue shortValue booleanValue charValue": lambda call, this: this + 0,
        "toString": _to_text,
        "getInteger getLong": _integer_property,
        "compare compareTo": lambda call, left, right: (left > right) - (left < right),
    },
)
define(
    "java/lang/Float",
    {"valueOf parseFloat floatValue": lambda call, value: _decimal(call, value, "F")},
)
define(
    "java/lang/Double",
    {"valueOf parseDouble doubleValue": lambda call, value: _decimal(call, value, "D")},
)
define(
    "java/lang/Boolean",
    {
        "valueOf parseBoolean": _boolean,
        "getBoolean": lambda call, name: _boolean(call, call.world.properties.get(known(name))),
    },
)
FIELDS["java/lang/Boolean", "TRUE"] = lambda world: True
FIELDS["java/lang/Boolean", "FALSE"] = lambda world: False
define(
    "java/lang/Character",
    {
        "valueOf": lambda call, code: chr(code),  # so that it is formatted as a letter
        "toString": lambda call, code: chr(code),
        "isUpperCase": lambda call, code: chr(code).isupper(),
        "isLowerCase": lambda call, code: chr(code).islower(),
        "isDigit": lambda call, code: chr(code).isdigit(),
        "isLetter isAlphabetic": lambda call, code: chr(code).isalpha(),
        "isLetterOrDigit": lambda call, code: chr(code).isalnum(),
        "isWhitespace": lambda call, code: chr(code).isspace(),
        "toLowerCase": lambda call, code: ord(chr(code).lower()),
        "toUpperCase": lambda call, code: ord(chr(code).upper()),
    },
)
define("java/lang/String", {"charValue": lambda call, this: ord(known(this))})
define(
    "java/lang/Math",
    {
        "min": lambda call, left, right: min(left + 0, right + 0),
        "max": lambda call, left, right: max(left + 0, right + 0),
        "abs": lambda call, value: abs(value + 0),
    },
)
