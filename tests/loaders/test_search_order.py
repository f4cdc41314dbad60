"""Where dyld looks next when a library is flawed or absent, and where it looks for a symbol."""

import pytest
from macholib import mach_o

from mac_artifact_check._doubts.links import LinkDoubt, SymbolDoubt
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.tree import Tree
from mac_artifact_check._macho.facts import EXECUTABLE_ORDINAL, SELF_ORDINAL, WEAK_ORDINAL
from tests.rules.wheels import (
    EXT,
    IMPORTED,
    LIBA,
    binary,
    finding,
    importing,
    linking,
    outcome,
    table,
    versions,
    weakly,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

MISSING = "error:missing-symbol"
FRAMEWORKS = "/System/Library/Frameworks"
CORE_MEDIA = f"{FRAMEWORKS}/CoreMedia.framework/Versions/A/CoreMedia"
METAL = f"{FRAMEWORKS}/Metal.framework/Versions/A/Metal"
BESIDE = {"demo/liba.dylib": LIBA}
EMPTY = {"demo/liba.dylib": fixture("liba-empty.dylib")}
HOST = edit.rename_symbol(fixture("tool"), "main", "host")


def weak_lookup(name, *links):
    return {EXT: importing(name, WEAK_ORDINAL, also=links)}


LOOKUPS = {
    "weak, in a linked library": ("", weak_lookup("_a", "@loader_path/liba.dylib") | BESIDE),
    "weak, nowhere": (MISSING, weak_lookup("_a", "@loader_path/liba.dylib") | EMPTY),
    "weak, in the file itself": ("", weak_lookup("_ext_call")),
    "weak, operator new": ("", weak_lookup("__Znwm", "/usr/lib/libc++.1.dylib")),
    "weak, perhaps a framework's": ("warning:missing-symbol", weak_lookup("__Z1fv", METAL)),
    "own, there": ("", {EXT: importing("_ext_call", SELF_ORDINAL)}),
    "own, only in another file": (MISSING, {EXT: importing("_a", SELF_ORDINAL)} | BESIDE),
    "the program's, in Python": ("", {EXT: importing("_PyList_New", EXECUTABLE_ORDINAL)}),
    "the program's, in a bundled one": (
        "",
        {EXT: importing("_host", EXECUTABLE_ORDINAL), "demo/host": HOST},
    ),
    "the program's, only in a library": (
        MISSING,
        {EXT: importing("_a", EXECUTABLE_ORDINAL, also=["@loader_path/liba.dylib"])} | BESIDE,
    ),
    "flat, from a framework that a linked one loads": (
        "note:missing-symbol",
        {EXT: importing("_AudioConverterNew", also=[CORE_MEDIA])},
    ),
    "flat, from CoreFoundation, which Python links": (
        "note:missing-symbol",
        {EXT: importing("_CFRelease")},
    ),
    "flat, from a framework that no linked one is known to load": (
        "warning:missing-symbol",
        {EXT: importing("_AudioConverterNew", also=[METAL])},
    ),
}


@pytest.mark.parametrize(**table(LOOKUPS))
def test_lookup(expected, files, options):
    assert outcome(IMPORTED | files, **options) == expected


@pytest.mark.parametrize(("sdk", "expected"), [("12.3", ""), ("13.0", "error:unresolved-library")])
def test_an_old_framework_may_leave_out_its_version_folder(sdk, expected):
    name = "@loader_path/B.framework/Versions/A/B"
    framework = binary("libb.dylib", "@loader_path/../liba.dylib", id=name, sdk=sdk)
    files = {EXT: binary("ext.so", also=[name]), "demo/B.framework/Versions/A/B": framework}
    assert outcome(IMPORTED | BESIDE | files) == expected


def test_an_rpath_into_the_system_fails_only_where_macos_lacks_the_library():
    link, system = "@rpath/libswift_Concurrency.dylib", "/usr/lib/swift"
    found = finding({EXT: linking(link, system)})
    assert (found.severity, versions(found)) == ("warning", "macOS 11.x")
    bundled = {EXT: linking(link, system, "@loader_path"), "demo/libswift_Concurrency.dylib": LIBA}
    assert outcome(bundled) == ""


FLAWED = edit.remove_commands(LIBA, mach_o.LC_UUID)
SKIPPED = {
    "the next rpath has a sound copy": {
        EXT: linking("@rpath/liba.dylib", "@loader_path", "@loader_path/next"),
        "demo/next/liba.dylib": LIBA,
    },
    "the link is weak": {EXT: weakly(fixture("ext.so"), "@loader_path/liba.dylib")},
}


@pytest.mark.parametrize("shape", SKIPPED)
def test_a_flawed_library_that_dyld_skips_is_no_error(shape):
    found = finding(IMPORTED | SKIPPED[shape] | {"demo/liba.dylib": FLAWED})
    assert (found.severity, found.rule) == ("warning", "malformed-binary")
    assert LinkDoubt.PASSED_OVER.why in found.severity_reason


def test_the_flag_that_forbids_dlopen_spares_a_linked_library():
    flags = int.from_bytes(LIBA[24:28], "little") | 0x400
    files = {"demo/liba.dylib": edit.resign(edit.poke(LIBA, 24, "<I", flags))}
    assert outcome(files | {EXT: fixture("ext-rpath.so")}) == "note:malformed-binary"
    opens = {"demo/__init__.py": "import ctypes\nctypes.CDLL(__path__[0] + '/liba.dylib')"}
    assert outcome(files | opens) == "error:malformed-binary"


def test_a_library_that_no_code_names_may_still_be_opened():
    found = finding({EXT: fixture("ext-flat.so")} | IMPORTED | BESIDE)
    assert "from demo/liba.dylib" in found.message
    assert SymbolDoubt.LIBRARY_MAY_BE_OPENED.why in found.severity_reason


def test_a_flawed_library_that_is_the_only_one_still_fails():
    flawed = {"demo/liba.dylib": FLAWED}
    weak = edit.change_link(
        fixture("ext-rpath.so"), "@rpath/liba.dylib", kind=mach_o.LC_LOAD_WEAK_DYLIB
    )
    for module in (fixture("ext-rpath.so"), weak):
        assert outcome(IMPORTED | flawed | {EXT: module}) == "error:malformed-binary"


@pytest.mark.parametrize("folder", ["python3.11", "Python3.11", "python3.1", "python3.12"])
def test_conda_s_link_to_the_python_folder_does_not_hide_it(folder):
    library = File("lib/python3.11/lib-dynload/a.so", "", "", 1)
    tree = Tree([library, File("lib/python3.1", "", "", 0, symlink="python3.11")])
    assert tree.find(f"lib/{folder}/./lib-dynload/a.so") is library
