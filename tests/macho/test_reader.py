import io
import pickle
import struct

import pytest
from macholib import mach_o

from mac_artifact_check._errors import LimitError
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import FLAT_ORDINAL, FileType, Import, Link
from mac_artifact_check._macho.reader import read_macho
from mac_artifact_check._macho.slices import is_macho
from tests.macho.support import image, read, with_binds, with_table
from tests.support import macho_edit as edit
from tests.support.builders import fixture

LIBRARY, CHAINED = fixture("libb.dylib"), fixture("libb-chained.dylib")
INTEL = fixture("liba-x86_64.dylib")
OLD_STYLE = edit.remove_commands(LIBRARY, mach_o.LC_DYLD_INFO_ONLY)
ARM64_HEADER = LIBRARY[:12]


def fixups(entries, kind=1, count=1):
    header = struct.pack("<7I", 0, 0, 28, 28 + len(entries), count, kind, 0)
    return with_table(CHAINED, mach_o.LC_DYLD_CHAINED_FIXUPS, 8, header + entries + b"\0_x\0")


def slice_holding(content):
    """A universal file whose table promises arm64 code."""
    return edit.make_fat(ARM64_HEADER.ljust(len(content)))[:0x4000] + content


def test_facts_of_a_library():
    macho = read(LIBRARY)
    found = macho.arm64
    assert (found.file_type, found.platforms) == (FileType.DYLIB, ("macOS",))
    assert (found.minos, found.sdk, found.linker[:6]) == ((11, 0), (14, 0), "lld 19")
    assert found.links == (Link("/usr/lib/libSystem.B.dylib"), Link("@rpath/liba.dylib"))
    assert set(found.imports) == {Import("dyld_stub_binder", 1), Import("_a", 2, lazy=True)}
    assert pickle.loads(pickle.dumps(macho)) == macho


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (LIBRARY, True),
        (fixture("liba-fat64.dylib"), True),
        (b"\xca\xfe\xba\xbe\0\0\0\x34", False),
        (fixture("ext-linux.so"), False),
        (b"", False),
    ],
    ids=["thin", "fat", "class file", "ELF", "empty"],
)
def test_magic(head, expected):
    assert is_macho(head[:8]) is expected


def test_arm64_is_preferred_to_arm64e_and_intel():
    macho = read(edit.make_fat(INTEL, edit.poke(LIBRARY, 8, "<I", 0x80000002), LIBRARY))
    assert macho.architectures == ("x86_64", "arm64e", "arm64")
    assert macho.image == image(LIBRARY)


@pytest.mark.parametrize("data", [LIBRARY, edit.make_fat(INTEL, LIBRARY)], ids=["thin", "fat"])
def test_a_usual_file_is_streamed_once(data):
    class ForwardOnly(io.BytesIO):
        def seek(self, offset):
            assert offset >= self.tell()
            return super().seek(offset)

    streams = [ForwardOnly(data)]
    assert read_macho(streams.pop, len(data), Limits()).image == image(LIBRARY)


@pytest.mark.parametrize(
    "data",
    [
        fixture("object.o"),
        edit.poke(LIBRARY, 12, "<I", mach_o.MH_DSYM),
        slice_holding(b"!<arch>\n".ljust(100)),
        slice_holding(b"\xde\xc0\x17\x0b".ljust(100)),
        edit.poke(slice_holding(b"shaders".ljust(100)), 8, ">I", 0x1000017),
        struct.pack("<7I", mach_o.MH_MAGIC, 7, 3, mach_o.MH_OBJECT, 0, 0, 0),
        struct.pack(">7I", mach_o.MH_MAGIC, 18, 0, mach_o.MH_OBJECT, 0, 0, 0),
    ],
    ids=["object", "dSYM", "archive", "bitcode", "GPU code", "i386 object", "ppc object"],
)
def test_files_that_nothing_loads(data):
    macho = read(data)
    assert (macho.loadable, macho.damage, macho.image.defects) == (False, "", ())


@pytest.mark.parametrize(("order", "cpu", "name"), [("<", 7, "i386"), (">", 18, "ppc")])
def test_old_libraries_are_named_and_not_read(order, cpu, name):
    macho = read(struct.pack(f"{order}7I", mach_o.MH_MAGIC, cpu, 0, mach_o.MH_DYLIB, 0, 0, 0))
    assert macho == ((name,), None, "")


@pytest.mark.parametrize(
    ("flags", "weak", "reexport"),
    [(0, False, False), (1, True, False), (2, False, True), (3, False, True), (8, False, False)],
)
def test_links_that_carry_flags(flags, weak, reexport):
    command = struct.pack("<7I12s", mach_o.LC_LOAD_DYLIB, 40, 28, 0x1A741800, 0, 0, flags, b"libx")
    assert image(edit.add_command(LIBRARY, command)).links[-1] == Link("libx", weak, reexport)


def test_upward_links_take_an_ordinal_and_lazy_ones_do_not():
    data = edit.add_link(LIBRARY, "lazy", mach_o.LC_LAZY_LOAD_DYLIB)
    assert image(edit.add_link(data, "up", mach_o.LC_LOAD_UPWARD_DYLIB)).links[2:] == (Link("up"),)


def test_platforms():
    bare = edit.remove_commands(LIBRARY, mach_o.LC_BUILD_VERSION)
    assert image(bare)[2:5] == (("macOS",), (11, 0), (11, 0))
    old = struct.pack("<4I", mach_o.LC_VERSION_MIN_MACOSX, 16, 0xA0900, 0)
    assert image(edit.add_command(bare, old))[2:5] == (("macOS",), (10, 9), (10, 9))
    catalyst = edit.set_minos(edit.set_platform(LIBRARY, 6), "17.0")
    both = edit.add_command(catalyst, edit.find_command(LIBRARY, mach_o.LC_BUILD_VERSION))
    assert image(both)[2:4] == (("macOS", "Mac Catalyst"), (11, 0))


@pytest.mark.parametrize(
    ("kind", "entry", "expected"),
    [
        (1, struct.pack("<I", 1 << 9 | 2), Import("_x", 2)),
        (1, struct.pack("<I", 1 << 9 | 0x1FD), Import("_x", -3, weak=True)),
        (2, struct.pack("<Ii", 1 << 9 | 0xFE, -8), Import("_x", FLAT_ORDINAL)),
        (3, struct.pack("<Qq", 1 << 32 | 0x1FFFF, -8), Import("_x", -1, weak=True)),
    ],
    ids=["plain", "weak", "addend", "wide"],
)
def test_chained_import_formats(kind, entry, expected):
    assert image(fixups(entry, kind)).imports == (expected,)


def test_every_bind_opcode():
    opcodes = (
        b"\x51\x20\x02\x40_a\0\x60\x7f\x71\x80\x01\xa0\x40"  # operands that look like opcodes
        b"\x3e\x41_b\0\x80\x90\x00\xb1"
        b"\x40_never_bound\0\x30\x40_c\0\xc0\x02\x08"
        b"\x00\x40_after_the_end\0\x90"
    )
    bound = [each for each in image(with_binds(LIBRARY, opcodes)).imports if not each.lazy]
    assert bound == [Import("_a", 2), Import("_b", FLAT_ORDINAL, weak=True), Import("_c", 0)]


def test_symbol_table_stands_in_for_missing_dyld_info():
    found = image(OLD_STYLE)
    assert set(found.imports) == {Import("dyld_stub_binder", 1), Import("_a", 2)}
    assert found.listed_exports == {"_b"}


def test_symbol_table_gives_the_exports_when_there_is_no_trie():
    found = image(edit.remove_commands(CHAINED, mach_o.LC_DYLD_EXPORTS_TRIE))
    assert (found.imports, found.listed_exports) == ((Import("_a", 2),), {"_b"})


DAMAGED = {
    "command count": edit.poke(LIBRARY, 16, "<I", 0xFFFFFFFF),
    "one command too many": edit.poke(LIBRARY, 16, "<I", len(edit.commands(LIBRARY)) + 1),
    "size of commands": edit.poke(LIBRARY, 20, "<I", 0xFFFFFFFF),
    "command of size zero": edit.poke(LIBRARY, 36, "<I", 0),
    "section count": edit.poke_command(LIBRARY, mach_o.LC_SEGMENT_64, 64, "<I", 0xFFFFFFFF),
    "name offset": edit.poke_command(LIBRARY, mach_o.LC_RPATH, 8, "<I", 4000),
    "table size": edit.poke_command(LIBRARY, mach_o.LC_DYLD_INFO_ONLY, 20, "<I", 0xFFFFFFFF),
    "symbol count": edit.poke_command(OLD_STYLE, mach_o.LC_SYMTAB, 12, "<I", 0xFFFFFFFF),
    "import count": fixups(bytes(4), count=0xFFFFFFFF),
    "import format": fixups(bytes(4), kind=9),
    "import name": fixups(struct.pack("<I", 0xFFFFFE01)),
    "chained ordinal": fixups(struct.pack("<I", 3)),
    "bind ordinal": with_binds(LIBRARY, b"\x51\x13\x40_a\0\x90"),
    "symbol table ordinal": edit.remove_commands(OLD_STYLE, mach_o.LC_LOAD_DYLIB),
    "bind opcode": with_binds(LIBRARY, b"\xf0"),
    "open bind name": with_binds(LIBRARY, b"\x40_a"),
    "open bind number": with_binds(LIBRARY, b"\x51\x11\x40_a\0\x90\x80\x80"),
    "slice count": b"\xca\xfe\xba\xbe\0\0\0\x20" + bytes(40),
    "slice offset": edit.poke(fixture("liba-fat64.dylib"), 48, ">Q", 2**64 - 1),
    "slice inside the table": edit.poke(edit.make_fat(LIBRARY), 16, ">I", 0),
    "slice of another architecture": slice_holding(INTEL),
    "slice of noise": slice_holding(b"noise" * 100),
}


@pytest.mark.parametrize("lie", DAMAGED)
def test_lies_are_damage(lie):
    macho = read(DAMAGED[lie])
    assert macho.damage
    assert macho.image is None


@pytest.mark.parametrize("size", [4, 11, 31, 100, 4096, len(LIBRARY) - 1])
def test_truncation(size):
    assert "truncated" in read(LIBRARY[:size]).damage


def test_stream_shorter_than_its_declared_size():
    macho = read_macho(lambda: io.BytesIO(LIBRARY[:20_000]), len(LIBRARY), Limits())
    assert "truncated" in macho.damage


@pytest.mark.parametrize(
    ("data", "limit", "value"),
    [
        (LIBRARY, "load_commands", 5),
        (LIBRARY, "table_bytes", 100),
        (with_binds(LIBRARY, bytes(5000)), "table_bytes", 4000),
        (fixups(bytes(40), count=10), "table_entries", 9),
        (with_binds(LIBRARY, b"\x51" + b"\x11\x40_a\0\x90" * 100), "table_entries", 50),
        (OLD_STYLE, "table_entries", 2),
    ],
    ids=["commands", "header", "table", "chained imports", "binds", "symbols"],
)
def test_limits_name_their_setting(data, limit, value):
    with pytest.raises(LimitError, match=f"--limit {limit.replace('_', '-')}="):
        read(data, **{limit: value})
