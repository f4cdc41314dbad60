"""The structure of a class file (JVM specification, chapter 4)."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

_MAGIC = b"\xca\xfe\xba\xbe"
_UTF8, _CLASS, _STRING, _NAME_AND_TYPE, _HANDLE, _CALL_SITE = 1, 7, 8, 12, 15, 18
_NUMBERS, _WIDE_NUMBERS, _MEMBERS = (3, 4, 5, 6), (5, 6), (9, 10, 11)
_LAYOUTS = {
    tag: struct.Struct(f">{layout}")
    for layout, tags in {
        "i": [3],
        "f": [4],
        "q": [5],
        "d": [6],
        "H": [_CLASS, _STRING, 16, 19, 20],
        "HH": [*_MEMBERS, _NAME_AND_TYPE, 17, _CALL_SITE],
        "BH": [_HANDLE],
    }.items()
    for tag in tags
}
_MOST_NESTING = 16  # of annotations within annotations
_TYPE = re.compile(r"\[*+(?:L[^;]*+;?|.?)", re.DOTALL)


class MalformedClassError(ValueError):
    """No JVM would define a class from these bytes."""


class Access(IntEnum):
    """Bits of a class's or a method's flags. With IntFlag, each test would make an object."""

    PUBLIC = 0x1
    PRIVATE = 0x2
    PROTECTED = 0x4
    STATIC = 0x8
    NATIVE = 0x100
    ABSTRACT = 0x400


class ClassName(NamedTuple):
    name: str  # with slashes


class MemberRef(NamedTuple):
    owner: str
    name: str
    descriptor: str


class Handle(NamedTuple):
    kind: int
    member: MemberRef


class CallSite(NamedTuple):
    bootstrap: int  # index into ClassFile.bootstraps
    name: str
    descriptor: str


class Handler(NamedTuple):
    start: int
    end: int
    target: int
    catches: str | None  # None for every exception


class Annotation(NamedTuple):
    type: str
    values: dict[str, Any]  # those that are given: constants, class names, annotations and lists


@dataclass(frozen=True, eq=False)
class Method:
    member: MemberRef
    access: int
    max_locals: int = 0
    code: bytes = b""
    handlers: tuple[Handler, ...] = ()


@dataclass(frozen=True, eq=False)
class ClassFile:
    name: str
    access: int
    parent: str | None
    interfaces: tuple[str, ...]
    constants: list[Any]  # by pool index: numbers, strings and the records above; else None
    fields: dict[str, Any]  # by name: the compile-time value, or None
    methods: dict[tuple[str, str], Method]  # by name and descriptor
    bootstraps: list[tuple[Any, ...]]  # each a Handle, then its static arguments
    annotations: dict[str, Annotation]  # by type: those of the class that reflection can see


@lru_cache(maxsize=4096)
def signature(descriptor: str) -> tuple[tuple[str, ...], str]:
    """A method descriptor's parameter types and its return type."""
    parameters, _, result = descriptor[1:].partition(")")
    return tuple(filter(None, _TYPE.findall(parameters))), result


def read_class(data: bytes) -> ClassFile:
    if not data.startswith(_MAGIC):
        raise MalformedClassError("not a class file")
    try:
        return _Reader(data).read()
    except (struct.error, LookupError, TypeError, UnicodeError) as failure:
        raise MalformedClassError("truncated or inconsistent class file") from failure


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.offset = data, 8
        self.pool: list[tuple[int, Any]] = [(0, None)]

    def read(self) -> ClassFile:
        self._read_pool()
        constants = [
            None if tag in (_UTF8, _NAME_AND_TYPE) else self._constant(index)
            for index, (tag, _) in enumerate(self.pool)
        ]
        access, this, parent, interface_count = self._shorts(4)
        name = self._class(this)
        interfaces = tuple(map(self._class, self._shorts(interface_count)))
        fields = dict(self._field(constants) for _ in self._counted())
        methods = [self._method(name) for _ in self._counted()]
        bootstraps, annotations = [], []
        for attribute in self._attribute("BootstrapMethods", "RuntimeVisibleAnnotations"):
            for _ in self._counted():
                if attribute == "BootstrapMethods":
                    handle, count = self._shorts(2)
                    bootstraps.append(tuple(constants[i] for i in (handle, *self._shorts(count))))
                else:
                    annotations.append(self._annotation(0))
        return ClassFile(
            name,
            access,
            self._class(parent) if parent else None,
            interfaces,
            constants,
            fields,
            {(method.member.name, method.member.descriptor): method for method in methods},
            bootstraps,
            {annotation.type: annotation for annotation in annotations},
        )

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self.data, self.offset)
        self.offset += struct.calcsize(layout)
        return values

    def _shorts(self, count: int) -> tuple[int, ...]:
        values = struct.unpack_from(f">{count}H", self.data, self.offset)
        self.offset += 2 * count
        return values

    def _counted(self) -> range:
        return range(*self._shorts(1))

    def _read_pool(self) -> None:
        (count,) = self._shorts(1)
        data, offset, pool = self.data, self.offset, self.pool
        while len(pool) < count:
            tag = data[offset]
            if tag == _UTF8:
                start = offset + 3
                offset = start + (data[offset + 1] << 8 | data[offset + 2])
                # Modified UTF-8 has a long form of NUL, and encodes surrogates one by one.
                text = data[start:offset].replace(b"\xc0\x80", b"\0")
                pool.append((tag, text.decode(errors="surrogatepass")))
                continue
            pool.append((tag, _LAYOUTS[tag].unpack_from(data, offset + 1)))
            offset += 1 + _LAYOUTS[tag].size
            if tag in _WIDE_NUMBERS:
                pool.append((0, None))
        self.offset = offset

    def _entry(self, index: int, *tags: int) -> Any:
        tag, value = self.pool[index]
        if tag not in tags:
            raise MalformedClassError(f"constant {index} is of the wrong kind")
        return value

    def _text(self, index: int) -> str:
        text: str = self._entry(index, _UTF8)
        return text

    def _class(self, index: int) -> str:
        return self._text(*self._entry(index, _CLASS))

    def _name_and_type(self, index: int) -> tuple[str, str]:
        name, descriptor = self._entry(index, _NAME_AND_TYPE)
        return self._text(name), self._text(descriptor)

    def _member(self, index: int) -> MemberRef:
        owner, name_and_type = self._entry(index, *_MEMBERS)
        return MemberRef(self._class(owner), *self._name_and_type(name_and_type))

    def _constant(self, index: int) -> Any:
        tag, value = self.pool[index]
        if tag in _MEMBERS:
            return self._member(index)
        if tag in _NUMBERS:
            return value[0]
        if tag == _STRING:
            return self._text(*value)
        if tag == _CLASS:
            return ClassName(self._class(index))
        if tag == _HANDLE:
            return Handle(value[0], self._member(value[1]))
        return CallSite(value[0], *self._name_and_type(value[1])) if tag == _CALL_SITE else None

    def _attribute(self, *wanted: str) -> Iterator[str]:
        """Step over a table of attributes, pausing at the start of each that is wanted."""
        for _ in self._counted():
            name, length = self._unpack(">HI")
            end = self.offset + length
            if end <= len(self.data) and (text := self._text(name)) in wanted:
                yield text
            if not self.offset <= end <= len(self.data):
                raise MalformedClassError("an attribute has the wrong length")
            self.offset = end

    def _annotation(self, depth: int) -> Annotation:
        kind = self._text(*self._shorts(1))
        pairs = ((self._text(*self._shorts(1)), self._element(depth)) for _ in self._counted())
        return Annotation(kind[1:-1], dict(pairs))

    def _element(self, depth: int) -> Any:
        if depth > _MOST_NESTING:
            raise MalformedClassError("annotations are nested too deeply")
        (tag,) = self._unpack("c")
        if tag == b"@":
            return self._annotation(depth + 1)
        if tag == b"[":
            return [self._element(depth + 1) for _ in self._counted()]
        index = self._shorts(2 if tag == b"e" else 1)[-1]  # of an enum constant, only its name
        if tag == b"c":
            return ClassName(self._text(index)[1:-1])
        return self._text(index) if tag in b"se" else self._constant(index)

    def _field(self, constants: list[Any]) -> tuple[str, Any]:
        _, name, _ = self._shorts(3)
        value = None
        for _ in self._attribute("ConstantValue"):
            value = constants[self._shorts(1)[0]]
        return self._text(name), value

    def _method(self, owner: str) -> Method:
        access, name, descriptor = self._shorts(3)
        member = MemberRef(owner, self._text(name), self._text(descriptor))
        max_locals, code = 0, b""
        handlers: tuple[Handler, ...] = ()
        for _ in self._attribute("Code"):
            _, max_locals, length = self._unpack(">HHI")
            if length > 0xFFFF:
                raise MalformedClassError("a method is longer than 65,535 bytes")
            (code,) = self._unpack(f"{length}s")
            handlers = tuple(self._handler() for _ in self._counted())
        return Method(member, access, max_locals, code, handlers)

    def _handler(self) -> Handler:
        start, end, target, catches = self._shorts(4)
        return Handler(start, end, target, self._class(catches) if catches else None)
