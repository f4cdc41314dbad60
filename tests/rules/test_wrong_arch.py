import pytest

from tests.rules.wheels import (
    ANY,
    CORE,
    EXT,
    GUARDED,
    IMPORTED,
    LIBA,
    UNIVERSAL,
    finding,
    severity,
    table,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

MODULE, LIBRARY, TOOL = map(fixture, ("ext-x86_64.so", "liba-x86_64.dylib", "tool-x86_64"))
FAT_CORE = {"demo/core/ext.abi3.so": edit.make_fat(MODULE, fixture("ext.so"))}
BOTH = {"tag": UNIVERSAL}
NAMED = {"demo/a.py": "CDLL('liba.dylib')"}
CASES = {
    "the module": ("error", {EXT: MODULE}),
    "a module in a pure wheel": ("error", {"demo/ext.so": MODULE}, {"tag": ANY}),
    "a linked library": ("error", {EXT: fixture("ext-rpath.so"), "demo/liba.dylib": LIBRARY}),
    "a universal library": (
        None,
        {EXT: fixture("ext-rpath.so"), "demo/liba.dylib": fixture("liba-fat64.dylib")},
    ),
    "a library with no arm64 namesake": ("error", CORE | {"demo/liba.dylib": LIBRARY}),
    "a library with one": (
        "note",
        {"demo/liba_x86_64.dylib": LIBRARY, "demo/liba_arm64.dylib": LIBA},
    ),
    "a module whose namesake is a library": (
        "error",
        IMPORTED | {EXT: MODULE, "demo/.dylibs/libext.dylib": LIBA},
    ),
    "a module whose namesake is in another package": ("error", CORE | IMPORTED | {EXT: MODULE}),
    "a module with an arm64 counterpart": (
        "note",
        {"demo/mac/ext.so": MODULE, "demo/mac_arm64/ext.so": fixture("ext.so")},
    ),
    "a library whose namesake is a module": ("error", CORE | {"demo/libext.dylib": LIBRARY}),
    "labelled Intel, beside a core": ("note", CORE | {"demo/attach_x86_64.dylib": LIBRARY}),
    "labelled Intel, with nothing for arm64": ("error", {"demo/x86_64/liba.dylib": LIBRARY}),
    "a side tool under an arm64 tag": ("error", CORE | {"demo/tool": TOOL}),
    "universal2: a side tool": ("warning", FAT_CORE | {"demo/tool": TOOL}, BOTH),
    "universal2: a tool in bin": ("error", FAT_CORE | {"demo-1.0.data/scripts/tool": TOOL}, BOTH),
    "universal2: a guarded module": ("warning", FAT_CORE | GUARDED | {EXT: MODULE}, BOTH),
    "universal2: an imported module": ("error", FAT_CORE | IMPORTED | {EXT: MODULE}, BOTH),
    "universal2: a top-level module": ("error", FAT_CORE | {"ext.so": MODULE}, BOTH),
    "universal2: an unnamed library": ("warning", FAT_CORE | {"demo/liba.dylib": LIBRARY}, BOTH),
    "universal2: a named library": ("error", FAT_CORE | NAMED | {"demo/liba.dylib": LIBRARY}, BOTH),
    "universal2: linked from arm64": (
        "error",
        FAT_CORE | {EXT: fixture("ext-rpath.so"), "demo/liba.dylib": LIBRARY},
        BOTH,
    ),
    "arm64e alone": ("warning", {EXT: edit.resign(edit.poke(fixture("ext.so"), 8, "<I", 2))}),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("wrong-arch", files, **options) == expected


@pytest.mark.parametrize(
    ("files", "seen"),
    [({EXT: MODULE}, "(have 'x86_64', need 'arm64')"), ({"tool": TOOL}, "Bad CPU type")],
)
def test_what_users_see(files, seen):
    assert seen in dict(finding(files).details)["users see"]
