"""Java's integer arithmetic and identity. Floating-point arithmetic gives unknown values."""

import operator
import struct
from collections.abc import Callable

from mac_artifact_check._evaluators.jvm.values import HOLE, UNKNOWN, ThrownError, Value, wrap

_BITS = {"B": 8, "S": 16, "I": 32, "J": 64}


def _divide(left: int, right: int) -> int:
    if right == 0:
        raise ThrownError("java/lang/ArithmeticException")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _divide,
    "rem": lambda left, right: left - _divide(left, right) * right,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "ushr": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}


def calculate(name: str, kind: str, left: Value, right: Value) -> Value:
    if not (kind in _BITS and isinstance(left, int) and isinstance(right, int)):
        return UNKNOWN
    bits = _BITS[kind]
    if "sh" in name:
        right %= bits
    if name == "ushr":
        left %= 1 << bits
    return wrap(_OPERATORS[name](left, right), bits)


def convert(value: Value, kind: str) -> Value:
    if not isinstance(value, int | float) or not abs(value) <= 1 << 63:
        return UNKNOWN
    if kind in "FD":
        return float(value) if kind == "D" else struct.unpack("f", struct.pack("f", value))[0]
    value = int(value)
    return value & 0xFFFF if kind == "C" else wrap(value, _BITS[kind])


def same(left: Value, right: Value) -> Value:
    """Java's `==` on references. Equal strings are taken to be one interned string."""
    if left is UNKNOWN or right is UNKNOWN:
        return UNKNOWN
    if isinstance(left, str) and isinstance(right, str) and HOLE in left + right:
        return UNKNOWN
    return bool(left == right)
