"""Rewrites the numbers by which a slice's tables refer to its links.

A new number is never larger than the old one, so each is patched where it stands and at the same
length. That matters: the code holds offsets into the lazy bind table.
"""

import struct
from collections.abc import Iterator, Mapping

from macholib import mach_o

from mac_artifact_check._macho.commands import Span
from mac_artifact_check._macho.encoding import MalformedError, read_uleb
from mac_artifact_check._macho.facts import FLAT_ORDINAL
from mac_artifact_check._macho.imports import CHAINED_FORMATS, OPCODES, opcode_ordinal
from mac_artifact_check._remedy.macho.draft import SliceDraft
from mac_artifact_check._remedy.refusal import RefusedError

_Patches = Iterator[tuple[int, bytes]]  # an offset in a table, and the bytes to put there
_SET_ORDINAL, _SET_LONG_ORDINAL, _SET_FLAT_ORDINAL = 0x10, b"\x20", b"\x3e"
_REEXPORT = 0x08


def renumber(draft: SliceDraft, ordinals: Mapping[int, int]) -> None:
    """Replace each ordinal with the one that `ordinals` maps it to."""
    changes = {old: new for old, new in ordinals.items() if old != new}
    commands = draft.parsed()
    spans = commands.tables()
    start, count = commands.fields(mach_o.LC_SYMTAB, 2)
    symbols = Span(start, 16 * count) if draft.flags & mach_o.MH_TWOLEVEL else None
    for span, find_patches in (
        (spans.get("fixups"), _in_chained_fixups),
        (spans.get("bind"), _in_opcodes),
        (spans.get("lazy"), _in_opcodes),
        (spans.get("trie"), _in_export_trie),
        (symbols, _in_symbol_table),
    ):
        if span and span.size:
            table = bytes(draft.data[span.offset : span.end])
            for offset, patch in find_patches(table, changes):
                struct.pack_into(f"{len(patch)}s", draft.data, span.offset + offset, patch)


def _in_chained_fixups(table: bytes, changes: Mapping[int, int]) -> _Patches:
    start, _, count, kind = struct.unpack_from("<4I", table, 8)
    if kind not in CHAINED_FORMATS:
        raise MalformedError("its chained fixups have an unknown format")
    layout, bits, _ = CHAINED_FORMATS[kind]
    step, width = struct.calcsize(layout), bits // 8
    for offset in range(start, min(start + count * step, len(table)), step):
        if (old := int.from_bytes(table[offset : offset + width], "little")) in changes:
            yield offset, (changes[old] % (1 << bits)).to_bytes(width, "little")


def _in_opcodes(table: bytes, changes: Mapping[int, int]) -> _Patches:
    for token in OPCODES.finditer(table):
        if not (opcode := token["ordinal"]) or (new := changes.get(opcode_ordinal(opcode))) is None:
            continue
        if new == FLAT_ORDINAL:
            patch = _SET_FLAT_ORDINAL * len(opcode)  # saying it twice does no harm
        elif len(opcode) == 1:
            patch = bytes([_SET_ORDINAL | new])
        else:
            patch = _SET_LONG_ORDINAL + _padded_uleb(new, len(opcode) - 1)
        yield token.start("ordinal"), patch


def _in_symbol_table(table: bytes, changes: Mapping[int, int]) -> _Patches:
    for index, (kind, old, value) in enumerate(struct.iter_unpack("<4xB2xBQ", table)):
        if kind == mach_o.N_UNDF | mach_o.N_EXT and not value and old in changes:
            yield 16 * index + 7, bytes([changes[old] % 256])


def _in_export_trie(table: bytes, changes: Mapping[int, int]) -> _Patches:
    """Finds the exports that only pass on a symbol of another library."""
    pending, visited = [0], set()
    while pending:
        if (node := pending.pop()) in visited:
            raise MalformedError("its export trie has a cycle")
        visited.add(node)
        size, export = read_uleb(table, node)
        flags, start = read_uleb(table, export) if size else (0, 0)
        old, end = read_uleb(table, start) if flags & _REEXPORT else (0, 0)
        if changes.get(old) == FLAT_ORDINAL:
            raise RefusedError("it passes on symbols of the library whose link would be dropped")
        if old in changes:
            yield start, _padded_uleb(changes[old], end - start)
        position = export + size + 1
        for _ in range(*struct.unpack_from("B", table, position - 1)):
            child, position = read_uleb(table, table.find(0, position) + 1)
            pending.append(child)


def _padded_uleb(number: int, length: int) -> bytes:
    groups = [number >> 7 * index & 0x7F for index in range(length)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])
