"""The symbols that dyld binds: from chained fixups, bind opcodes or the symbol table."""

import re
import struct
from collections.abc import Iterator

from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.encoding import MalformedError, read_string, read_uleb
from mac_artifact_check._macho.facts import Import

_ULEB = rb"[\x80-\xff]*+[\x00-\x7f]"
_MOVE = rb"[\x60-\x8f]" + _ULEB
_BIND = rb"[\x90-\x9f\xb0-\xbf]|[\xa0-\xaf]%b|[\xc0-\xcf]%b%b" % (_ULEB, _ULEB, _ULEB)
# Most opcodes only move the address, so a run of them is taken as one token.
# Before Python 3.11.5 a possessive repeat keeps half of a failed round, unless it ends in (?!).
OPCODES = re.compile(
    rb"(?:%b|\xd0%b|\xd1|(?!))*+(?:" % (_MOVE, _ULEB)
    + rb"(?P<symbol>[\x40-\x4f][^\0]*+\0)"
    + rb"|(?P<bind>(?:%b)(?:%b|%b|(?!))*+)" % (_BIND, _BIND, _MOVE)
    + rb"|(?P<ordinal>[\x10-\x1f\x30-\x3f]|[\x20-\x2f]%b)" % _ULEB
    + rb"|(?P<type>[\x50-\x5f])|(?P<done>[\x00-\x0f]++|\Z)|(?P<unknown>.))",
    re.DOTALL,
)
# By import format: the entry's layout, the ordinal's width, and where the name offset starts.
CHAINED_FORMATS = {1: ("<I", 8, 9), 2: ("<I4x", 8, 9), 3: ("<Q8x", 16, 32)}


class _Names:
    """Reads from a string pool. Entries may overlap, so their total length is bounded."""

    def __init__(self, pool: bytes, limits: Limits) -> None:
        self._pool, self._limits, self._total = pool, limits, 0

    def at(self, offset: int) -> str:
        name = read_string(self._pool, offset)
        self._total += len(name)
        if self._total > self._limits.table_bytes:
            self._limits.enforce("table_bytes", self._total, "the text of its symbols")
        return name


def from_chained_fixups(table: bytes, limits: Limits) -> Iterator[Import]:
    _, _, start, pool, count, kind, compressed = struct.unpack_from("<7I", table)
    if kind not in CHAINED_FORMATS or compressed:
        raise MalformedError("its chained fixups have an unknown format")
    layout, bits, shift = CHAINED_FORMATS[kind]
    end = start + count * struct.calcsize(layout)
    if end > len(table):
        raise MalformedError("its chained fixups count more imports than they hold")
    limits.enforce("table_entries", count, "its import table")
    names, span = _Names(table, limits), 1 << bits
    for (entry,) in struct.iter_unpack(layout, table[start:end]):
        ordinal = entry % span
        ordinal -= span if ordinal > span - 16 else 0
        yield Import(names.at(pool + (entry >> shift)), ordinal, bool(entry & span))


def from_opcodes(stream: bytes, limits: Limits, *, lazy: bool) -> Iterator[Import]:
    name, ordinal, weak = "", 0, False
    for index, token in enumerate(OPCODES.finditer(stream)):
        kind = token.lastgroup
        if kind == "bind":
            yield Import(name, ordinal, weak, lazy)
        elif kind == "symbol":
            text = token[kind]
            name, weak = text[1:-1].decode(errors="replace"), bool(text[0] & 1)
        elif kind == "ordinal":
            ordinal = opcode_ordinal(token[kind])
        elif kind == "unknown":
            raise MalformedError(f"it has a bad bind opcode, {token[kind][0]:#x}")
        elif kind == "done" and not lazy:
            return
        if index > 4 * limits.table_entries:  # an import takes about four tokens
            limits.enforce("table_entries", index // 4, "its bind table")


def binds_before_type(stream: bytes) -> bool:
    kinds = (token.lastgroup for token in OPCODES.finditer(stream))
    return next((kind for kind in kinds if kind in ("bind", "type", "done")), None) == "bind"


def opcode_ordinal(opcode: bytes) -> int:
    kind, value = opcode[0] & 0xF0, opcode[0] & 0x0F
    if kind == 0x20:
        return read_uleb(opcode, 1)[0]
    return value - 16 if kind == 0x30 and value else value


def from_symbol_table(
    table: bytes, pool: bytes, limits: Limits, *, two_level: bool
) -> tuple[list[Import], frozenset[str]]:
    """Imports and exports of a file so old that it has no other record of them."""
    limits.enforce("table_entries", len(table) // 16, "its symbol table")
    names, imports, exports = _Names(pool, limits), [], set()
    for name, kind, description in struct.iter_unpack("<IBxH8x", table):
        if kind & 0xF1 != 0x01:  # not external, or private, or for the debugger
            continue
        if kind & 0x0E:
            exports.add(names.at(name))
        else:
            ordinal = description >> 8 if two_level else 0xFE
            ordinal -= 256 if ordinal >= 0xFE else 0
            imports.append(Import(names.at(name), ordinal, bool(description & 0x40)))
    return imports, frozenset(exports)
