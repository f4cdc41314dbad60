"""Reads one Mach-O file in a single forward pass, keeping only the tables that dyld uses."""

import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO

from macholib import mach_o

from mac_artifact_check._limits import Limits
from mac_artifact_check._macho import imports, signature, slices
from mac_artifact_check._macho.commands import Commands, Span
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.facts import Defect, FileType, Image, MachO
from mac_artifact_check._macho.signature import Hashing
from mac_artifact_check._macho.structure import find_defects
from mac_artifact_check._macho.trie import Trie

OpenStream = Callable[[], AbstractContextManager[IO[bytes]]]

_CHUNK = 1 << 18  # a whole number of pages of any size
_HEADER = struct.Struct("<4s6I4x")
_PREFERENCE = ("arm64", "arm64e", "x86_64")
_STATIC_ARCHIVE = b"!<ar"


def read_macho(open_stream: OpenStream, size: int, limits: Limits) -> MachO:
    """Damage is a fact like any other; only a limit or a failing stream raises."""
    names: tuple[str, ...] = ()
    try:
        with open_stream() as stream:
            table = slices.read_slices(stream, size)
        names = tuple(each.architecture for each in table)
        chosen = next((table[names.index(name)] for name in _PREFERENCE if name in names), None)
        if chosen is None:
            return MachO(names, None)
        if chosen.span.end > size:
            raise MalformedError(f"it is truncated: its {chosen.architecture} slice is cut short")
        image = _SliceReader(open_stream, chosen, limits).read()
        defects = (*image.defects, *slices.table_defects(table, chosen, size))
        return MachO(names, image._replace(defects=defects))
    except MalformedError as error:
        return MachO(names, None, str(error))
    except struct.error:
        return MachO(names, None, "it is truncated: a header or table is cut short")


class _SliceReader:
    def __init__(self, open_stream: OpenStream, chosen: slices.Slice, limits: Limits) -> None:
        self._open, self._slice, self._limits = open_stream, chosen, limits

    def read(self) -> Image:
        with self._open() as stream:
            stream.seek(self._slice.span.offset)
            header = _HEADER.unpack(stream.read(_HEADER.size))
            magic, cpu, subtype, kind, count, size, flags = header
            architecture = self._slice.architecture
            if magic == _STATIC_ARCHIVE or kind not in list(FileType):
                return Image(architecture, FileType.OTHER)
            if magic != slices.MAGIC_64 or slices.architecture(cpu, subtype) != architecture:
                raise MalformedError(f"its {architecture} slice does not hold {architecture} code")
            if _HEADER.size + size > self._slice.span.size or 8 * count > size:
                raise MalformedError("its header counts more load commands than the file holds")
            self._limits.enforce("load_commands", count, "its header")
            self._limits.enforce("table_bytes", size, "its header")
            commands = Commands(stream.read(size), count)
        if any(s.file.size and s.file.end > self._slice.span.size for s in commands.segments):
            raise MalformedError("it is truncated: a segment extends beyond the end of the file")
        builds = commands.builds()
        image = Image(
            architecture,
            FileType(kind),
            platforms=tuple(build.platform for build in builds),
            minos=builds[0].minos,
            sdk=builds[0].sdk,
            linker=builds[0].linker,
            install_name=commands.install_name,
            links=tuple(commands.links),
            rpaths=tuple(commands.rpaths),
            defects=tuple(dict.fromkeys(find_defects(commands, FileType(kind), flags))),
        )
        return self._add_tables(image, commands, flags)

    def _add_tables(self, image: Image, commands: Commands, flags: int) -> Image:
        spans = self._table_spans(commands)
        signed = spans["signature"]
        guess = signature.likely_hashing(*signed) if signed.size else None
        tables, guessed = self._scan(spans, guess)
        if guess:
            verdict = signature.verify(
                tables["signature"],
                signed.offset,
                lambda hashing: guessed if hashing == guess else self._scan({}, hashing)[1],
            )
            image = image._replace(signature=verdict)
        if "symbols" in tables:
            two_level = bool(flags & mach_o.MH_TWOLEVEL)
            found, exports = imports.from_symbol_table(
                tables["symbols"], tables["strings"], self._limits, two_level=two_level
            )
            return image._replace(imports=tuple(found), listed_exports=exports)
        Trie(tables["trie"]).validate()
        if tables["fixups"]:
            found = list(imports.from_chained_fixups(tables["fixups"], self._limits))
        else:
            found = list(
                dict.fromkeys(imports.from_opcodes(tables["bind"], self._limits, lazy=False))
            )
            found += imports.from_opcodes(tables["lazy"], self._limits, lazy=True)
        if any(not -3 <= symbol.ordinal <= len(image.links) for symbol in found):
            raise MalformedError("an import names a library that the file does not link")
        untyped = [Defect("bind-type")] if imports.binds_before_type(tables["bind"]) else []
        return image._replace(
            imports=tuple(dict.fromkeys(found)),
            chained_fixups=bool(tables["fixups"]),
            export_trie=tables["trie"],
            defects=(*image.defects, *untyped),
        )

    def _table_spans(self, commands: Commands) -> dict[str, Span]:
        info_kind = mach_o.LC_DYLD_INFO_ONLY
        if not commands.by_kind[info_kind]:
            info_kind = mach_o.LC_DYLD_INFO
        info, trie = commands.fields(info_kind, 10), commands.span(mach_o.LC_DYLD_EXPORTS_TRIE)
        spans = {
            "fixups": commands.span(mach_o.LC_DYLD_CHAINED_FIXUPS),
            "bind": Span(*info[2:4]),
            "lazy": Span(*info[6:8]),
            "trie": trie if trie.size else Span(*info[8:10]),
            "signature": Span(),
        }
        if self._slice.architecture.startswith("arm64"):
            spans["signature"] = commands.span(mach_o.LC_CODE_SIGNATURE)
        if not (commands.by_kind[info_kind] or spans["fixups"].size):
            start, count, *strings = commands.fields(mach_o.LC_SYMTAB, 4)
            spans |= {"symbols": Span(start, 16 * count), "strings": Span(*strings)}
        for name, span in spans.items():
            if span.size and span.end > self._slice.span.size:
                raise MalformedError(f"it is truncated: its {name} table ends beyond the file")
            self._limits.enforce("table_bytes", span.size, f"its {name} table")
        return spans

    def _scan(
        self, spans: dict[str, Span], hashing: Hashing | None
    ) -> tuple[dict[str, bytes], bytes]:
        """Collect the tables and hash the pages as they stream past."""
        pieces: dict[str, list[bytes]] = {name: [] for name in spans}
        wanted = {name: span for name, span in spans.items() if span.size}
        end = max([hashing.code_limit if hashing else 0, *(span.end for span in wanted.values())])
        digests = []
        for start, chunk in self._chunks(end):
            if hashing:
                digests.append(hashing.digests(chunk, start))
            for name, span in wanted.items():
                if span.offset < start + len(chunk) and span.end > start:
                    pieces[name].append(chunk[max(span.offset - start, 0) : span.end - start])
        return {name: b"".join(pieces.pop(name)) for name in spans}, b"".join(digests)

    def _chunks(self, end: int) -> Iterator[tuple[int, bytes]]:
        with self._open() as stream:
            stream.seek(self._slice.span.offset)
            for start in range(0, end, _CHUNK):
                chunk = stream.read(_CHUNK)
                if len(chunk) < min(_CHUNK, end - start):
                    raise MalformedError("it is truncated")
                yield start, chunk
