import struct

import pytest
from macholib import mach_o

from mac_artifact_check._macho.facts import SignatureState
from mac_artifact_check._macos.defects import refusal
from mac_artifact_check._versions import MacOS
from tests.fixtures.macho.build import FAT, THIN
from tests.macho.support import image, with_binds
from tests.support import macho_edit as edit
from tests.support.builders import fixture

LIBRARY, BUNDLE, TOOL = fixture("libb.dylib"), fixture("ext.so"), fixture("tool")
INTEL = fixture("liba-x86_64.dylib")
# Byte offsets in a segment command, and in its first section.
NAME, ADDRESS, MEMORY_SIZE, FILE_OFFSET, PROTECTION, FLAGS = 8, 24, 32, 40, 60, 68
SECTION_SIZE, SECTION_FLAGS = 72 + 40, 72 + 64
FIXTURE_DEFECTS = {
    "ext-duprpath-sdk14.so": ["duplicate-rpath"],
    "ext-duprpath-sdk154.so": ["duplicate-rpath"],
    "ext-nolibs-sdk0.so": ["no-links"],
    "ext-nouuid.so": ["no-uuid"],
    "libre.dylib": ["duplicate-link"],  # lld writes a re-export as two commands
}


def segment(name, offset, layout, *values, data=LIBRARY):
    padded = name.encode().ljust(16, b"\0")
    return edit.map_commands(
        data, lambda c: edit.poke(c, offset, layout, *values) if c[8:24] == padded else c
    )


def header_flags(data, change):
    return edit.poke(data, 24, "<I", change(struct.unpack_from("<I", data, 24)[0]))


def kinds(data):
    return sorted(defect.kind for defect in image(data).defects)


def misaligned_strings():
    offset = struct.unpack_from("<I", edit.find_command(LIBRARY, mach_o.LC_SYMTAB), 16)[0]
    return edit.poke_command(LIBRARY, mach_o.LC_SYMTAB, 16, "<I", offset - 4)


def swapped_segments():
    text, constants, data, *rest = edit.commands(LIBRARY)
    return edit.with_commands(LIBRARY, [text, data, constants, *rest])


def with_debug_segment(offset):
    command = struct.pack("<II16s4Q4I", 0x19, 72, b"__DWARF", 0, 0, offset, 100, 0, 0, 0, 0)
    return edit.add_command(LIBRARY + bytes(100), command)


DEFECTIVE = {
    "duplicate-rpath": edit.add_rpath(LIBRARY, "@loader_path"),
    "duplicate-link": edit.add_link(LIBRARY, "@rpath/liba.dylib", mach_o.LC_LOAD_WEAK_DYLIB),
    "no-uuid": edit.remove_commands(LIBRARY, mach_o.LC_UUID),
    "two-uuids": edit.add_command(LIBRARY, edit.find_command(LIBRARY, mach_o.LC_UUID)),
    "no-install-name": edit.remove_commands(LIBRARY, mach_o.LC_ID_DYLIB),
    "bundle-install-name": edit.add_command(BUNDLE, edit.find_command(LIBRARY, mach_o.LC_ID_DYLIB)),
    "unknown-required-command": edit.add_command(LIBRARY, struct.pack("<II", 0x80000077, 8)),
    "no-text": segment("__TEXT", NAME, "16s", b"__CODE"),
    "duplicate-segment": segment("__DATA_CONST", NAME, "16s", b"__DATA"),
    "segment-overlap": segment("__TEXT", MEMORY_SIZE, "<Q", 0x8000),
    "segment-order": swapped_segments(),
    "text-permissions": segment("__TEXT", PROTECTION, "<I", 7),
    "data-permissions": segment("__DATA", PROTECTION, "<I", 7),
    "linkedit-permissions": segment("__LINKEDIT", PROTECTION, "<I", 3),
    "data-const-flag": segment("__DATA_CONST", FLAGS, "<I", 0),
    "filesize-exceeds-vmsize": segment("__LINKEDIT", MEMORY_SIZE, "<Q", 8),
    "segment-alignment": segment("__LINKEDIT", ADDRESS, "<Q", 0x11000),
    "section-overflow": segment("__DATA", SECTION_SIZE, "<Q", 0x4001),
    "zero-fill-offset": segment("__DATA", SECTION_FLAGS, "<I", 0x12),
    "string-pool-alignment": misaligned_strings(),
    "bind-type": with_binds(LIBRARY, b"\x11\x40_puts\0\x71\0\x90\0"),
    "two-install-names": edit.add_command(LIBRARY, edit.find_command(LIBRARY, mach_o.LC_ID_DYLIB)),
    "two-platforms": edit.add_command(LIBRARY, struct.pack("<6I", 0x32, 24, 2, 0, 0, 0)),
    "command-size": edit.add_command(LIBRARY, struct.pack("<6I", 0x26, 24, 0, 0, 0, 0)),
    "commands-overflow": segment("__TEXT", FILE_OFFSET + 8, "<Q", 64),
    "unknown-permissions": segment("__DATA", PROTECTION, "<I", 11),
    "section-underflow": segment("__DATA", SECTION_SIZE - 8, "<Q", 0),
    "no-main": edit.remove_commands(TOOL, mach_o.LC_MAIN),
    "two-mains": edit.add_command(TOOL, edit.find_command(TOOL, mach_o.LC_MAIN)),
    "no-dlopen": header_flags(LIBRARY, lambda flags: flags | 0x400),
    "slice-alignment": edit.make_fat(LIBRARY, alignment=4096),
    "bad-slice-table": edit.make_fat(LIBRARY, LIBRARY),
}
HARMLESS = {
    "rpaths that differ by a slash": edit.add_rpath(LIBRARY, "@loader_path/"),
    "unknown optional command": edit.add_command(LIBRARY, struct.pack("<II", 0x77, 8)),
    "split-segment info": edit.add_command(
        DEFECTIVE["data-const-flag"], struct.pack("<4I", 0x1E, 16, 0xC000, 8)
    ),
    "unmapped debug segment": with_debug_segment(len(LIBRARY)),
    "Mac Catalyst too": edit.add_command(LIBRARY, struct.pack("<6I", 0x32, 24, 6, 0, 0, 0)),
    "Intel slice on 4 KiB pages": edit.make_fat(INTEL, alignment=4096),
    "two kinds of Intel slice": edit.make_fat(INTEL, edit.poke(INTEL, 8, "<I", 8), LIBRARY),
}


@pytest.mark.parametrize("name", [*THIN, *FAT])
def test_fixtures_have_only_their_intended_faults(name):
    assert kinds(fixture(name)) == FIXTURE_DEFECTS.get(name, [])
    signed = "unsigned" not in name and "x86_64" not in name
    assert (image(fixture(name)).signature.state is SignatureState.VALID) == signed


@pytest.mark.parametrize("kind", DEFECTIVE)
def test_each_defect_is_found_alone(kind):
    assert kinds(DEFECTIVE[kind]) == [kind]


def test_an_unmapped_segment_may_not_overlap_another_in_the_file():
    assert kinds(with_debug_segment(100)) == ["segment-overlap"]


@pytest.mark.parametrize(("sdk", "refused"), [("1.0", True), ("10.16", True), ("10.15", False)])
def test_odd_sdk_numbers_count_as_dyld_reads_them(sdk, refused):
    verdict = refusal("section-overflow", "", MacOS.parse(sdk), executable=False)
    assert bool(verdict.refused_on) is refused


@pytest.mark.parametrize("shape", HARMLESS)
def test_harmless_shapes(shape):
    assert kinds(HARMLESS[shape]) == []


@pytest.mark.parametrize(
    "data",
    [
        edit.make_fat(LIBRARY, INTEL)[:-1],
        edit.make_fat(LIBRARY, INTEL, INTEL),
        edit.poke(edit.make_fat(LIBRARY, INTEL), 36, ">I", 0x8000),
        edit.make_fat(LIBRARY, *(edit.poke(INTEL, 8, "<I", n) for n in range(16))),
    ],
    ids=["truncated", "duplicate", "overlapping", "too many"],
)
def test_fault_in_another_slice_spoils_the_table(data):
    assert kinds(data) == ["bad-slice-table"]


@pytest.mark.parametrize(
    ("data", "detail"),
    [
        (edit.remove_commands(TOOL, mach_o.LC_LOAD_DYLINKER), "statically linked"),
        (header_flags(TOOL, lambda flags: flags & ~mach_o.MH_PIE), "position-independent"),
        (segment("__PAGEZERO", MEMORY_SIZE, "<Q", 0x4000, data=TOOL), "page zero"),
    ],
    ids=["static", "fixed address", "small page zero"],
)
def test_executables_that_the_kernel_refuses(data, detail):
    [defect] = image(data).defects
    assert defect.kind == "refused-executable"
    assert detail in defect.detail
