import pytest
from macholib import mach_o

from tests.rules.wheels import (
    ANY,
    CORE,
    EXT,
    IMPORTED,
    LIBA,
    finding,
    severity,
    table,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

ELF = fixture("ext-linux.so")
PE = edit.poke(b"MZ".ljust(64, b"\0"), 60, "<I", 64) + b"PE\0\0\x64\x86".ljust(256, b"\0")
LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
LINKER = {EXT: fixture("ext-rpath.so")}
LINUX_NAME = "demo/ext.cpython-312-x86_64-linux-gnu.so"
FLATTENED = LINKER | {"demo/liba.dylib": "liba.1.dylib", "demo/liba.1.dylib": LIBA}
CASES = {
    "ELF with a darwin suffix": ("error", CORE | {EXT: ELF}),
    "ELF with an abi3 suffix": ("error", CORE | {"demo/ext.abi3.so": ELF}),
    "ELF with its init function": ("error", {"demo/ext.so": ELF}, {"tag": ANY}),
    "ELF in bin": ("error", CORE | {"demo-1.0.data/scripts/tool": ELF}),
    "a Mac wheel with only Linux code": ("error", {LINUX_NAME: ELF}),
    "a Linux module beside the Mac's": (
        "note",
        IMPORTED | {LINUX_NAME: ELF, EXT: fixture("ext.so")},
    ),
    "a Linux helper": ("note", CORE | {"demo/attach_linux_amd64.so": ELF}),
    "Windows launchers in a pure wheel": ("note", {"demo/t64.exe": PE}, {"tag": ANY}),
    "a linked iOS library": ("error", LINKER | {"demo/liba.dylib": fixture("liba-ios.dylib")}),
    "a simulator module": ("error", {EXT: edit.set_platform(fixture("ext.so"), 7)}),
    "a Catalyst module": ("error", {EXT: edit.set_platform(fixture("ext.so"), 6)}),
    "no platform command": (
        None,
        {EXT: edit.remove_commands(fixture("ext.so"), mach_o.LC_BUILD_VERSION)},
    ),
    "an LFS pointer for a module": ("error", {EXT: LFS}),
    "an LFS pointer for data": (None, CORE | {"demo/model.bin": LFS}),
    "a flattened symlink that nothing opens": (
        "note",
        CORE | {"demo/liba.dylib": "liba.1.dylib", "demo/liba.1.dylib": LIBA},
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("wrong-platform", files, **options) == expected


@pytest.mark.parametrize(
    ("files", "modes", "nature", "fix"),
    [
        (FLATTENED, {}, "a symlink flattened", "cp demo/liba.1.dylib demo/liba.dylib"),
        (FLATTENED, {"demo/liba.dylib": 0o120777}, "a symlink flattened", "cp demo/liba.1.dylib"),
        (LINKER | {"demo/liba.dylib": "liba.dylib"}, {}, "not a Mach-O file", "Build it for macOS"),
        (LINKER | {"demo/liba.dylib": LFS}, {}, "a Git LFS pointer", "git lfs pull"),
    ],
    ids=["text", "symlink that pip flattens", "loop", "LFS"],
)
def test_text_in_a_librarys_place(files, modes, nature, fix):
    found = finding(files, modes=modes)
    assert (found.severity, found.paths) == ("error", ("demo/liba.dylib",))
    assert found.message.startswith(f"liba.dylib is {nature}")
    assert fix in found.fix
