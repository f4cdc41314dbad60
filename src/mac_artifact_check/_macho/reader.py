"""Reads one Mach-O file in a single forward pass, keeping only the tables that dyld uses."""

import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain, islice
from typing import IO

from macholib import mach_o

from mac_artifact_check._limits import Limits
from mac_artifact_check._macho import imports, metal, signature, slices
from mac_artifact_check._macho.commands import Commands, Span
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import WEAK_ORDINAL, Defect, FileType, Image, MachO
from mac_artifact_check._macho.language import has_go_sections
from mac_artifact_check._macho.signature import Hashing
from mac_artifact_check._macho.structure import PAGE_SIZE, find_defects
from mac_artifact_check._macho.trie import Trie

OpenStream = Callable[[], AbstractContextManager[IO[bytes]]]

_CHUNK = 1 << 18  # a whole number of pages of any size
_HEADER = struct.Struct("<4s6I4x")
_PREFERENCE = ("arm64", "arm64e", "x86_64")


def read_macho(open_stream: OpenStream, size: int, limits: Limits) -> MachO:
    """Damage is a fact like any other; only a limit or a failing stream raises."""
    names: tuple[str, ...] = ()
    try:
        with open_stream() as stream:
            head = stream.read(slices.TABLE_BYTES)
            if metal.is_metal_library(head):
                return metal.read_metal_library(head)
            table = slices.read_slices(head, size)
            names = tuple(each.architecture for each in table)
            chosen = table[next((names.index(name) for name in _PREFERENCE if name in names), 0)]
            if chosen.span.end > size:
                raise MalformedError(
                    f"it is truncated: its {chosen.architecture} slice is cut short"
                )
            chunks = _chunks(stream, chosen.span.offset, head)
            image = _SliceReader(open_stream, chosen, limits).read(chunks)
    except MalformedError as error:
        return MachO(names, None, str(error))
    except struct.error:
        return MachO(names, None, "it is truncated: a header or table is cut short")
    if image and image.file_type is not FileType.OTHER and chosen.is_arm64:
        defects = slices.table_defects(table, chosen, size)
        image = image._replace(defects=(*image.defects, *defects))
    return MachO(names, image)


def _chunks(stream: IO[bytes], offset: int, already_read: bytes = b"") -> Iterator[bytes]:
    """The stream from `offset` on. It never seeks back, which an inflating stream cannot do."""
    if offset > len(already_read):
        stream.seek(offset)
    start = already_read[offset:]
    yield start + stream.read(_CHUNK - len(start))
    yield from iter(partial(stream.read, _CHUNK), b"")


class _SliceReader:
    def __init__(self, open_stream: OpenStream, chosen: slices.Slice, limits: Limits) -> None:
        self._open, self._slice, self._limits = open_stream, chosen, limits

    def read(self, chunks: Iterator[bytes]) -> Image | None:
        head, architecture = next(chunks), self._slice.architecture
        file_type = slices.file_type(head)
        if architecture not in _PREFERENCE:
            return None if file_type else Image(architecture, FileType.OTHER)
        if file_type is FileType.OTHER:
            return Image(architecture, file_type)
        magic, cpu, subtype, _, count, size, flags = _HEADER.unpack_from(head)
        found = slices.architecture(cpu, subtype)
        if not file_type or magic != slices.MAGIC_64 or found != architecture:
            raise MalformedError(f"its {architecture} slice does not hold {architecture} code")
        end = _HEADER.size + size
        if end > self._slice.span.size or 8 * count > size:
            raise MalformedError("it is truncated, or counts more load commands than it holds")
        self._limits.enforce("load_commands", count, "its header")
        self._limits.enforce("table_bytes", size, "its header")
        head = b"".join([head, *islice(chunks, end // _CHUNK)])
        commands = Commands(head[_HEADER.size : end], count)
        if any(s.file.size and s.file.end > self._slice.span.size for s in commands.segments):
            raise MalformedError("it is truncated: a segment extends beyond the end of the file")
        builds = commands.builds()
        defects = find_defects(commands, file_type, flags) if self._slice.is_arm64 else ()
        image = Image(
            architecture,
            file_type,
            platforms=tuple(build.platform for build in builds),
            minos=builds[0].minos,
            sdk=builds[0].sdk,
            linker=builds[0].linker,
            install_name=commands.install_name,
            links=tuple(commands.links),
            rpaths=tuple(commands.rpaths),
            defects=tuple(dict.fromkeys(defects)),
            is_go=has_go_sections(s.name for each in commands.segments for s in each.sections),
        )
        image, tables = self._read_tables(image, commands, chain([head], chunks))
        return self._add_symbols(image, tables, two_level=bool(flags & mach_o.MH_TWOLEVEL))

    def _read_tables(
        self, image: Image, commands: Commands, chunks: Iterable[bytes]
    ) -> tuple[Image, dict[str, bytes]]:
        """The tables, and the image with the verdict on its signature."""
        spans = commands.tables()
        signed = commands.span(mach_o.LC_CODE_SIGNATURE)
        guess, read_up_to = None, _end_of_loaded_pages(commands)
        if signed.size and self._slice.is_arm64:
            spans["signature"], guess = signed, signature.likely_hashing(*signed)
        for name, span in spans.items():
            if span.size and span.end > self._slice.span.size:
                raise MalformedError(f"it is truncated: its {name} table ends beyond the file")
            self._limits.enforce("table_bytes", span.size, f"its {name} table")
        tables, guessed = _scan(chunks, spans, guess)
        if guess:
            verdict = signature.verify(
                tables["signature"],
                signed.offset,
                lambda hashing: guessed if hashing == guess else self._hash_again(hashing),
                read_up_to,
            )
            image = image._replace(signature=verdict)
        return image, tables

    def _hash_again(self, hashing: Hashing) -> bytes:
        with self._open() as stream:
            return _scan(_chunks(stream, self._slice.span.offset), {}, hashing)[1]

    def _add_symbols(self, image: Image, tables: dict[str, bytes], *, two_level: bool) -> Image:
        limits, defects = self._limits, image.defects
        found, exports = imports.from_symbol_table(
            tables.get("symbols", b""), tables.get("strings", b""), limits, two_level=two_level
        )
        if "fixups" in tables:
            found = list(imports.from_chained_fixups(tables["fixups"], limits))
        elif "bind" in tables:
            found = list(dict.fromkeys(imports.from_opcodes(tables["bind"], limits, lazy=False)))
            found += imports.from_opcodes(tables["lazy"], limits, lazy=True)
            if imports.binds_before_type(tables["bind"]):
                defects += (Defect("bind-type"),)
        if any(not WEAK_ORDINAL <= symbol.ordinal <= len(image.links) for symbol in found):
            raise MalformedError("an import names a library that the file does not link")
        trie = tables.get("trie", b"")
        Trie(trie).validate()
        return image._replace(
            imports=tuple(dict.fromkeys(found)),
            chained_fixups="fixups" in tables,
            export_trie=trie,
            listed_exports=frozenset() if trie else exports,
            defects=defects,
        )


def _end_of_loaded_pages(commands: Commands) -> int:
    """Where the last page ends that holds code, data or a table that dyld reads."""
    segments = (each.file for each in commands.segments if each.name != "__LINKEDIT")
    end = max((span.end for span in (*segments, *commands.tables().values())), default=0)
    return end + -end % PAGE_SIZE


def _scan(
    chunks: Iterable[bytes], spans: dict[str, Span], hashing: Hashing | None
) -> tuple[dict[str, bytes], bytes]:
    """Collect the tables and hash the pages as they stream past."""
    pieces: dict[str, list[bytes]] = {name: [] for name in spans}
    wanted = {name: span for name, span in spans.items() if span.size}
    end = max([hashing.code_limit if hashing else 0, *(span.end for span in wanted.values())])
    digests, start = [], 0
    for chunk in chunks:
        if hashing:
            digests.append(hashing.digests(chunk, start))
        for name, span in wanted.items():
            if span.offset < start + len(chunk) and span.end > start:
                pieces[name].append(chunk[max(span.offset - start, 0) : span.end - start])
        start += len(chunk)
        if start >= end:
            return {name: b"".join(pieces.pop(name)) for name in spans}, b"".join(digests)
    raise MalformedError("it is truncated")
