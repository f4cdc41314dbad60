import pytest
from macholib import mach_o

from tests.rules.wheels import (
    CORE,
    EXT,
    IMPORTED,
    LIBA,
    binary,
    finding,
    importing,
    linking,
    outcome,
    severity,
    table,
    versions,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

EMPTY = fixture("liba-empty.dylib")
LIBCXX = "/usr/lib/libc++.1.dylib"
APPKIT = "/System/Library/Frameworks/AppKit.framework/Versions/C/AppKit"
IOKIT = "/System/Library/Frameworks/IOKit.framework/Versions/A/IOKit"
DIRECT = {EXT: fixture("ext-rpath.so")}
FLAT = {EXT: fixture("ext-flat.so")}
OPENS_A = {
    "demo/__init__.py": "import ctypes\n"
    "ctypes.CDLL(__path__[0] + '/liba.dylib', ctypes.RTLD_GLOBAL)\nfrom . import ext"
}
LIBRE = edit.add_link(
    binary("liba-empty.dylib", id="@rpath/libre.dylib"),
    "@rpath/liba.dylib",
    mach_o.LC_REEXPORT_DYLIB,
)
REEXPORT = {EXT: fixture("ext-reexport.so"), "demo/libre.dylib": LIBRE}
CYCLIC = edit.add_link(EMPTY, "@rpath/libre.dylib", mach_o.LC_REEXPORT_DYLIB)
VIA_B = {EXT: binary("ext-libb.so", rpaths=["@loader_path"]), "demo/liba.dylib": EMPTY}
INTO_HOST = {EXT: linking("@loader_path/../host/liba.dylib")}
STRCHRNUL = {EXT: fixture("ext-strchrnul.so")}
CASES = {
    "two-level, exported": (None, DIRECT | {"demo/liba.dylib": LIBA}),
    "two-level, not exported": ("error", DIRECT | {"demo/liba.dylib": EMPTY}),
    "two-level, only in another image": (
        "error",
        DIRECT | {"demo/liba.dylib": EMPTY, "demo/libx.dylib": LIBA},
    ),
    "two-level, only in an ordinary dependency": (
        "error",
        {
            EXT: linking("@loader_path/libb.dylib"),
            "demo/libb.dylib": fixture("libb.dylib"),
            "demo/liba.dylib": LIBA,
        },
    ),
    "lazy, which Python binds at once": (
        "error",
        VIA_B | {"demo/libb.dylib": fixture("libb.dylib")},
    ),
    "chained": ("error", VIA_B | {"demo/libb.dylib": fixture("libb-chained.dylib")}),
    "weak": (None, VIA_B | {"demo/libb.dylib": fixture("libb-weak.dylib")}),
    "lazy in a program": (
        "warning",
        {"demo/bin/tool": fixture("tool-rpath"), "demo/lib/liba.dylib": EMPTY},
    ),
    "re-exported": (None, REEXPORT | {"demo/liba.dylib": LIBA}),
    "not re-exported": ("error", REEXPORT | {"demo/liba.dylib": EMPTY}),
    "re-exports in a cycle": ("error", REEXPORT | {"demo/liba.dylib": CYCLIC}),
    "a companion exports it": (None, INTO_HOST, {"beside": {"host": {"host/liba.dylib": LIBA}}}),
    "a companion does not": ("error", INTO_HOST, {"beside": {"host": {"host/liba.dylib": EMPTY}}}),
    "flat, nowhere": ("error", FLAT),
    "flat, in a library that the code opens": (None, FLAT | OPENS_A | {"demo/liba.dylib": LIBA}),
    "flat, in a library that no code names": ("warning", FLAT | {"demo/liba.dylib": LIBA}),
    "flat, only in test data": ("error", FLAT | {"demo/tests/liba.dylib": LIBA}),
    "flat, in test data and in a linked library": (
        None,
        {
            "demo/tests/liba.dylib": LIBA,
            "demo/liba.dylib": LIBA,
            EXT: binary("ext-flat.so", also=["@loader_path/liba.dylib"]),
        },
    ),
    "flat, in a companion": (None, FLAT, {"beside": {"host": {"host/liba.dylib": LIBA}}}),
    "flat namespace": ("error", VIA_B | {"demo/libb.dylib": fixture("libb-flat.dylib")}),
    "flat, Python's": (None, {EXT: importing("__Py_NoneStruct")}),
    "flat, libSystem's": (None, {EXT: importing("_malloc")}),
    "flat, Objective-C's": (None, {EXT: importing("_objc_msgSend")}),
    "flat, Apple-prefixed": ("note", {EXT: importing("_FSPathMakeRef", also=[IOKIT])}),
    "flat, Apple-prefixed, no framework": ("warning", {EXT: importing("_FSPathMakeRef")}),
    "flat, C++ runtime": (None, {EXT: importing("___cxa_unheard_of", also=[LIBCXX])}),
    "flat, unknown std::": ("error", {EXT: importing("__ZNSt3__17unheardEv", also=[LIBCXX])}),
    "flat, framework style": ("warning", {EXT: importing("_qUnheard_Of", also=[APPKIT])}),
    "flat, plain framework": ("error", {EXT: importing("_qUnheard_Of", also=[IOKIT])}),
    "flat, C name beside a framework": ("error", {EXT: importing("_gsl_rng_alloc", also=[APPKIT])}),
    "too new for the gate": ("error", {EXT: fixture("ext-newcxx.so")}),
    "too new, by flat lookup": ("error", {EXT: importing("_pipe2")}),
    "too new only before the gate": ("warning", STRCHRNUL),
    "too new for a stated minimum": ("error", STRCHRNUL, {"min_macos": "15"}),
    "old enough for the claim": (None, STRCHRNUL, {"tag": "cp312-cp312-macosx_26_0_arm64"}),
    "chained fixups with dynamic_lookup": (None, {EXT: fixture("ext-chained.so")}),
    "a module with no init function": ("error", IMPORTED | {EXT: LIBA}),
    "a support library with a module's suffix": (None, CORE | {EXT: LIBA}),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("missing-symbol", files, **options) == expected


def test_a_new_symbol_names_the_versions_that_lack_it():
    found = finding(STRCHRNUL, tag="cp312-cp312-macosx_13_0_arm64")
    assert (found.symbols, versions(found)) == (("_strchrnul",), "macOS 13.0 to 15.3")


def test_flat_lookups_are_not_judged_behind_a_missing_library():
    files = {EXT: binary("ext-flat.so", also=["@rpath/libx.dylib"])}
    assert outcome(files) == "error:unresolved-library"


@pytest.mark.parametrize(("path", "explained"), [("demo/ext.so", False), ("demo/tool", True)])
def test_xcode_14_is_blamed_only_where_the_host_binds_lazily(path, explained):
    chained = edit.rename_symbol(
        fixture("ext-chained.so"), "_PyModuleDef_Init", "_nowhere_to_be_se"
    )
    tool = binary("tool", also=["@loader_path/libflat.dylib"])
    as_library = edit.poke(chained, 12, "<I", mach_o.MH_DYLIB)
    name = edit.find_command(LIBA, mach_o.LC_ID_DYLIB)
    files = {path: tool, "demo/libflat.dylib": edit.add_command(as_library, name)}
    found = finding(files if explained else {path: chained})
    assert (found.severity, found.symbols) == ("error", ("_nowhere_to_be_se",))
    assert ("Xcode 14" in str(found)) == explained


@pytest.mark.parametrize(("name", "is_cxx"), [("strchrnul", False), ("newcxx", True)])
def test_a_symbol_that_is_too_new_is_put_down_to_the_deployment_target(name, is_cxx):
    advice = finding({EXT: fixture(f"ext-{name}.so")}).advice
    assert advice.startswith("Build every part for macOS 11.0 (its deployment target")
    assert ("headers" in advice) == is_cxx
