"""A method's code, with the JVM's 202 opcodes folded into a few operations.

A long or a double takes two slots, as in the JVM; `width` is a value's count of slots.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from mac_artifact_check._classfile.reader import (
    CallSite,
    ClassFile,
    ClassName,
    Handle,
    MalformedClassError,
    MemberRef,
    Method,
)


class Instruction(NamedTuple):
    operation: str
    operands: tuple[Any, ...]
    next: int  # the offset of the one after it


def width(kind: str) -> int:
    """The slots taken by a value of this descriptor."""
    return 2 if kind in ("J", "D") else 0 if kind == "V" else 1


def _without_operands() -> Iterator[tuple[int, tuple[Any, ...]]]:
    constants = [None, *range(-1, 6), 0, 1, 0.0, 1.0, 2.0, 0.0, 1.0]
    for opcode, (value, kind) in enumerate(zip(constants, "AIIIIIIIJJFFFDD", strict=True), 1):
        yield opcode, ("constant", value, width(kind))
    for n in range(20):
        yield 26 + n, ("load", n % 4, width("IJFDA"[n // 4]))
        yield 59 + n, ("store", n % 4, width("IJFDA"[n // 4]))
        yield 96 + n, ("arithmetic", ("add", "sub", "mul", "div", "rem")[n // 4], "IJFD"[n % 4])
    for n, kind in enumerate("IJFDABCS"):
        yield 46 + n, ("array_load", width(kind))
        yield 79 + n, ("array_store", width(kind))
    # How many slots are taken off the stack, and which of them are put back.
    shuffles = ["1:", "2:", "1:00", "2:101", "3:2012", "2:0101", "3:12012", "4:230123", "2:10"]
    for opcode, shuffle in enumerate(shuffles, 87):
        yield opcode, ("shuffle", int(shuffle[0]), tuple(map(int, shuffle[2:])))
    for n in range(12):
        yield (
            120 + n,
            ("arithmetic", ("shl", "shr", "ushr", "and", "or", "xor")[n // 2], "IJ"[n % 2]),
        )
    conversions = "IJ IF ID JI JF JD FI FJ FD DI DJ DF IB IC IS"
    yield from ((133 + n, ("convert", *pair)) for n, pair in enumerate(conversions.split()))
    yield from ((116 + n, ("negate", kind)) for n, kind in enumerate("IJFD"))
    yield from ((148 + n, ("compare", width(kind))) for n, kind in enumerate("JFFDD"))
    yield from ((172 + n, ("return", width(kind))) for n, kind in enumerate("IJFDAV"))
    yield from {0: ("shuffle", 0, ()), 190: ("array_length",), 191: ("throw",)}.items()
    yield from ((monitor, ("shuffle", 1, ())) for monitor in (194, 195))


_PLAIN = dict(_without_operands())
_LOCALS = {
    **{21 + n: ("load", width(kind)) for n, kind in enumerate("IJFDA")},
    **{54 + n: ("store", width(kind)) for n, kind in enumerate("IJFDA")},
    169: ("resume",),
}
_RELATIONS = ("eq", "ne", "lt", "ge", "gt", "le")
# By opcode: the layout of the offset, the operation, and the operands after the target.
_JUMPS: dict[int, tuple[Any, ...]] = {
    **{153 + n: ("h", "branch", relation, 1) for n, relation in enumerate(_RELATIONS)},
    **{159 + n: ("h", "branch", relation, 2) for n, relation in enumerate(_RELATIONS)},
    165: ("h", "branch", "same", 2),
    166: ("h", "branch", "different", 2),
    198: ("h", "branch", "same", 1),
    199: ("h", "branch", "different", 1),
    167: ("h", "goto"),
    168: ("h", "subroutine"),
    200: ("i", "goto"),
    201: ("i", "subroutine"),
}
# By opcode: the layout that starts with a pool index, the constant's kind, and as above.
_POOLED: dict[int, tuple[Any, ...]] = {
    18: ("B", object, "constant", 1),
    19: ("H", object, "constant", 1),
    20: ("H", object, "constant", 2),
    178: ("H", MemberRef, "get_static"),
    179: ("H", MemberRef, "put_static"),
    180: ("H", MemberRef, "get_field"),
    181: ("H", MemberRef, "put_field"),
    182: ("H", MemberRef, "invoke", "virtual"),
    183: ("H", MemberRef, "invoke", "special"),
    184: ("H", MemberRef, "invoke", "static"),
    185: ("Hxx", MemberRef, "invoke", "virtual"),
    186: ("Hxx", CallSite, "invoke_dynamic"),
    187: ("H", ClassName, "new"),
    189: ("H", ClassName, "new_array"),
    192: ("H", ClassName, "cast"),
    193: ("H", ClassName, "instance_of"),
    197: ("HB", ClassName, "new_grid"),
}
_IMMEDIATE: dict[int, tuple[Any, ...]] = {
    16: ("b", "constant", 1),
    17: ("h", "constant", 1),
    132: ("Bb", "increment"),
    188: ("B", "new_array"),
}
_INCREMENT, _TABLE_SWITCH, _LOOKUP_SWITCH, _WIDE = 132, 170, 171, 196


def decode(owner: ClassFile, method: Method) -> dict[int, Instruction]:
    """The method's instructions by offset."""
    decoder, instructions = _Decoder(owner, method.code), {}
    try:
        while (start := decoder.offset) < len(method.code):
            operation, *operands = decoder.instruction()
            instructions[start] = Instruction(operation, tuple(operands), decoder.offset)
    except (struct.error, LookupError) as failure:
        raise MalformedClassError(f"bad code in {method.member.name}") from failure
    return instructions


def references(instruction: Instruction) -> Iterator[Any]:
    """Yield the constant, class, field or method that an instruction uses or makes a lambda of."""
    operation, operands, _ = instruction
    if operation == "invoke_dynamic":
        yield from (each.member if isinstance(each, Handle) else each for each in operands[2][1:])
    elif operation in ("invoke", "get_static", "put_static", "new", "constant"):
        yield operands[0]


class _Decoder:
    def __init__(self, owner: ClassFile, code: bytes) -> None:
        self.owner, self.code, self.offset = owner, code, 0

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f">{layout}", self.code, self.offset)
        self.offset += struct.calcsize(f">{layout}")
        return values

    def instruction(self) -> tuple[Any, ...]:
        start, opcode = self.offset, self.code[self.offset]
        self.offset += 1
        if opcode in _PLAIN:
            return _PLAIN[opcode]
        if opcode in _POOLED:
            return self._pooled(*_POOLED[opcode])
        if opcode in _JUMPS:
            layout, operation, *rest = _JUMPS[opcode]
            return operation, start + self.take(layout)[0], *rest
        if opcode in _IMMEDIATE:
            layout, operation, *rest = _IMMEDIATE[opcode]
            return operation, *self.take(layout), *rest
        if opcode in (_TABLE_SWITCH, _LOOKUP_SWITCH):
            return self._switch(start, opcode)
        if wide := opcode == _WIDE:
            (opcode,) = self.take("B")
        if opcode == _INCREMENT:
            return "increment", *self.take("Hh")
        operation, *rest = _LOCALS[opcode]
        return operation, *self.take("H" if wide else "B"), *rest

    def _pooled(self, layout: str, kind: type, operation: str, *rest: Any) -> tuple[Any, ...]:
        index, *more = self.take(layout)
        constant = self.owner.constants[index]
        if not isinstance(constant, kind):
            raise MalformedClassError(f"constant {index} is of the wrong kind")
        if isinstance(constant, CallSite):
            arguments = self.owner.bootstraps[constant.bootstrap]
            return operation, constant, arguments[0], arguments
        return operation, constant, *more, *rest

    def _switch(self, start: int, opcode: int) -> tuple[Any, ...]:
        self.offset += -self.offset % 4
        if opcode == _TABLE_SWITCH:
            default, low, high = self.take("iii")
            cases = dict(enumerate(self.take(f"{high - low + 1}i"), low))
        else:
            default, count = self.take("ii")
            pairs = self.take(f"{count * 2}i")
            cases = dict(zip(pairs[::2], pairs[1::2], strict=True))
        return "switch", {key: start + jump for key, jump in cases.items()}, start + default
