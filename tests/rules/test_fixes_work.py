"""Runs each printed fix as a maintainer would, and checks the wheel again.

`install_name_tool` is LLVM's, then Apple's own as built for Linux (cctools); `codesign` is sigtool.
"""

import os
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.rules.wheels import EXT, IMPORTED, LIBA, binary, linking
from tests.support import macho_edit as edit
from tests.support.builders import check, faults, fixture, make_wheel
from tests.support.tools import need, unavailable

CCTOOLS = "arm64-apple-darwin20.0.0-"
LLVM = "llvm-install-name-tool-19"
DATA = "demo-1.0.data"
HOSTILE = ['it\'s "a" b', "$(touch PWNED)`touch PWNED`", "x\ntouch PWNED\n", "-rf", "@x", "*;&é"]
STALE = fixture("ext.so").replace(b"ext_call", b"ext_cell")
BREWED = "/opt/homebrew/opt/a/lib/liba.dylib"


@pytest.fixture
def editor():
    """Hostile names meet only LLVM's tool: the cctools port hands file names to a shell."""
    return LLVM


@pytest.fixture
def shell(editor, tmp_path):
    if not find_spec("wheel"):
        unavailable("the wheel package is not installed")
    programs = {
        "install_name_tool": f"'{need(editor)}'",
        "codesign_allocate": f"'{need(f'{CCTOOLS}codesign_allocate')}'",
        "codesign": f"'{Path(need('sigtool')).parent}/codesign'",
        "wheel": f"'{sys.executable}' -m wheel",
    }
    (shims := tmp_path / "shims").mkdir()
    for name, program in programs.items():
        (shims / name).write_text(f'#!/bin/sh\nexec {program} "$@"\n')
        (shims / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{shims}{os.pathsep}{os.environ['PATH']}"}

    def run(lines, folder):
        script = [need("bash"), "-ec", "\n".join(lines)]
        subprocess.run(script, cwd=folder, env=environment, check=True, timeout=60)

    return run


@pytest.fixture
def mend(shell, tmp_path):
    def mend(rule, files, modes=None, severity="error", **layout):
        from wheel.wheelfile import WheelFile

        code = IMPORTED if any(name.endswith(EXT) for name in files) else {}
        draft = make_wheel(tmp_path / "draft", code | files, modes=modes, **layout)
        broken = tmp_path / draft.name
        with zipfile.ZipFile(draft) as source, WheelFile(broken, "w") as hashed:
            for member in source.infolist()[:-1]:  # RECORD is written anew, with its hashes
                hashed.writestr(member, source.read(member))
        report = check(broken, partial=True)
        assert set(faults(report)) == {f"{severity}:{rule}"}
        commands = [line for found in report.findings for line in found.commands]
        assert all(line.isprintable() for line in commands)
        if rule != "bad-tag":
            commands = ["wheel unpack *.whl", "cd demo-1.0", *commands, "wheel pack -d .. ."]
        shell(commands, tmp_path)
        (mended,) = tmp_path.glob("*.whl")
        after = check(mended)
        assert (after.verdict, faults(after)) == ("pass", [])
        assert not any(tmp_path.rglob("PWNED"))

    return mend


def misplaced(module, library, link="@rpath/liba.dylib"):
    return {module: linking(link), library: LIBA}


SCRIPT = {f"{DATA}/scripts/tool": fixture("tool-rpath"), "demo/liba.dylib": LIBA}
FIXES = {
    "no rpath": ("unresolved-library", misplaced(EXT, "demo/.dylibs/liba.dylib")),
    "moved by pip": (
        "unresolved-library",
        {f"{DATA}/purelib/{EXT}": fixture("ext-loaderpath.so"), "demo.dylibs/liba.dylib": LIBA},
    ),
    "from bin": ("unresolved-library", SCRIPT),
    "from bin, for any Python": (
        "unresolved-library",
        SCRIPT,
        {"tag": "py3-none-macosx_11_0_arm64"},
    ),
    "shipped, yet linked from Homebrew": (
        "external-library",
        misplaced(EXT, "demo/x/liba.dylib", BREWED),
    ),
    "the system has it": ("external-library", {EXT: fixture("ext-zlib-sdk14.so")}),
    "a universal file": (
        "external-library",
        {
            EXT: edit.make_fat(binary("ext-home-x86_64.so", BREWED), linking(BREWED)),
            "demo/liba.dylib": LIBA,
        },
    ),
    "unsigned": ("bad-signature", {EXT: fixture("ext-unsigned.so")}),
    "stale": ("bad-signature", {EXT: STALE, "demo/more/ext.so": STALE}),
    "an rpath three times": (
        "malformed-binary",
        {
            EXT: linking("@rpath/liba.dylib", *["@loader_path"] * 3, sdk="26"),
            "demo/liba.dylib": LIBA,
        },
    ),
    "an rpath twice, ahead of another": (
        "malformed-binary",
        {
            EXT: linking(
                "@rpath/liba.dylib", "@loader_path", "@loader_path/old", "@loader_path", sdk="26"
            ),
            "demo/liba.dylib": LIBA,
            "demo/old/liba.dylib": fixture("liba-empty.dylib"),
        },
    ),
    "a flattened symlink": (
        "wrong-platform",
        {
            EXT: fixture("ext-rpath.so"),
            "demo/liba.dylib": "liba.1.dylib",
            "demo/liba.1.dylib": LIBA,
        },
    ),
    "no exec bit": (
        "not-executable",
        {"demo/tool": fixture("tool")},
        {"modes": {"demo/tool": 0o100644}},
    ),
    "a tag below 11": (
        "bad-tag",
        {EXT: fixture("ext.so")},
        {"tag": "cp312-cp312-macosx_10_9_arm64"},
    ),
    "another Python's ABI tag": (
        "bad-tag",
        {EXT: fixture("ext.so")},
        {"tag": "cp312-cp311-macosx_11_0_arm64"},
    ),
}


@pytest.mark.parametrize("editor", [LLVM, f"{CCTOOLS}install_name_tool"])
@pytest.mark.parametrize("case", FIXES)
def test_the_printed_commands_mend_it(case, mend):
    rule, files, *options = FIXES[case]
    mend(rule, files, **dict(*options))


def test_a_library_on_the_build_machine_is_copied_in(mend, tmp_path):
    (library := tmp_path / "liba.dylib").write_bytes(LIBA)
    mend("external-library", {EXT: linking(str(library))})


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_links_and_paths_stay_text(name, mend):
    module = f"{name}/ext.so"
    mend("unresolved-library", misplaced(module, f"demo/{name}.dylib", f"@rpath/{name}.dylib"))


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_rpaths_stay_text(name, mend):
    mend("malformed-binary", {f"{name}/ext.so": binary("ext.so", rpaths=[name] * 2, sdk="26")})


def test_hostile_program_names_stay_text(mend):
    files = dict.fromkeys(HOSTILE, fixture("tool"))
    mend("not-executable", files, modes=dict.fromkeys(files, 0o100644), severity="warning")
