import pytest
from macholib import mach_o

from tests.rules.wheels import (
    EXT,
    binary,
    finding,
    severity,
    table,
    versions,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

SOUND = fixture("ext.so")
REPEATED_RPATH = fixture("ext-duprpath-sdk14.so")
FLAWS = {
    "rpath twice": REPEATED_RPATH,
    "link twice": binary("ext.so", also=["/usr/lib/libSystem.B.dylib"]),
    "no UUID": fixture("ext-nouuid.so"),
    "two UUIDs": edit.add_command(SOUND, edit.find_command(SOUND, mach_o.LC_UUID)),
    "no links": fixture("ext-nolibs-sdk0.so"),
    "string pool": edit.poke_command(SOUND, mach_o.LC_SYMTAB, 16, "<I", 0x8004),
}
STRICT, ONLY_15, FROM_27 = "macOS 15.4 and later", "macOS 15.4 to 15.x", "macOS 27.0 and later"


@pytest.mark.parametrize(
    ("flaw", "sdk", "expected", "macos"),
    [
        ("rpath twice", "14.5", "note", None),
        ("rpath twice", "15.0", "warning", ONLY_15),
        ("rpath twice", "15.4", "error", ONLY_15),
        ("rpath twice", "16.0", "error", STRICT),
        ("rpath twice", "26.0", "error", STRICT),
        ("rpath twice", "0", "error", STRICT),
        ("link twice", "14.5", "note", None),
        ("link twice", "15.0", "error", ONLY_15),
        ("link twice", "26.0", "error", STRICT),
        ("no UUID", "11.3", "note", None),
        ("no UUID", "12.0", "error", STRICT),
        ("two UUIDs", "11.0", "error", STRICT),
        ("no links", "15.2", "note", None),
        ("no links", "0", "error", STRICT),
        ("string pool", "26.2", "note", None),
        ("string pool", "27.0", "error", FROM_27),
        ("string pool", "20.0", "error", FROM_27),
        ("string pool", "0", "error", FROM_27),
    ],
)
def test_sdk_gates(flaw, sdk, expected, macos):
    found = finding({EXT: edit.set_sdk(FLAWS[flaw], sdk)})
    assert (found.rule, found.severity) == ("malformed-binary", expected)
    assert macos in (None, versions(found))


ON_15 = {EXT: fixture("ext-duprpath-sdk154.so")}
ON_27 = {EXT: edit.set_sdk(FLAWS["string pool"], "27")}
CASES = {
    "SDK 0 with no flaw": (None, {EXT: binary("ext.so", sdk="0")}),
    "the gate ends before the refusal": ("warning", ON_15, {"max_macos": "15.3"}),
    "the gate's last major includes it": ("error", ON_15, {"max_macos": "15"}),
    "the gate starts after it": ("warning", ON_15, {"min_macos": "26"}),
    "the claim starts after it": ("note", ON_15, {"tag": "cp312-cp312-macosx_26_0_arm64"}),
    "the gate ends before 27": ("warning", ON_27, {"max_macos": "26"}),
    "a program with no UUID": (
        "note",
        {"demo/tool": edit.remove_commands(fixture("tool"), mach_o.LC_UUID)},
    ),
    "truncated": ("error", {EXT: SOUND[:20000]}),
    "cut within its header": ("error", {EXT: SOUND[:100]}),
    "a misaligned slice": ("error", {EXT: edit.make_fat(SOUND, alignment=4096)}),
    "a link to a bundle": (
        "error",
        {EXT: binary("ext.so", also=["@loader_path/b.so"]), "demo/b.so": SOUND},
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("malformed-binary", files, **options) == expected


def test_a_program_is_validated_only_from_macos_26():
    found = finding({"demo/tool": binary("tool", rpaths=["/a", "/a"], sdk="26")})
    assert (found.severity, versions(found)) == ("error", "macOS 26.0 and later")
    assert dict(found.details)["users see"] == "duplicate LC_RPATH '/a'"
