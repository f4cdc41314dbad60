"""The kind of sound package that each doubt is there for."""

import pytest

from mac_artifact_check._doubts.binaries import BinaryDoubt, PackingDoubt
from mac_artifact_check._doubts.files import MaybeUnused, Unneeded
from mac_artifact_check._doubts.links import LinkDoubt, SymbolDoubt
from mac_artifact_check._doubts.releases import ReleaseDoubt, VersionDoubt
from tests.formats.support import make_conda, make_npm, make_tar
from tests.rules.wheels import ANY, CORE, EXT, GUARDED, UNIVERSAL, binary, importing, linking
from tests.support.builders import check, doubts, fixture, make_wheel
from tests.support.macho_edit import poke, resign

TOOL, INTEL_TOOL, ELF = map(fixture, ("tool", "tool-x86_64", "ext-linux.so"))
ADDON, INTEL_ADDON, LIBA = map(fixture, ("ext.so", "ext-x86_64.so", "liba.dylib"))
NEEDS_LIBA, ANY_PYTHON = fixture("libb-norpath.dylib"), "py3-none-macosx_11_0_arm64"
LINUX_MODULE, PROGRAM = "demo/ext.cpython-312-x86_64-linux-gnu.so", "demo-1.0.data/scripts/tool"
SCRIPT = {"scripts": {"install": "node install.js"}}
APPKIT = "/System/Library/Frameworks/AppKit.framework/Versions/C/AppKit"


def asset(files, name="tool-1.0-darwin-arm64", modes=None):
    return lambda folder: make_tar(folder / f"{name}.tar.gz", files, modes)


def npm(files, **fields):
    return lambda folder: make_npm(folder, files, **fields)


def conda(files, **fields):
    return lambda folder: make_conda(folder, files, **fields)


def wheel(files, **layout):
    return lambda folder: make_wheel(folder, files, **layout)


KINDS = {
    Unneeded.TEST_DATA: [asset({"tool": TOOL, "testdata/sample": INTEL_TOOL})],
    Unneeded.OTHER_PLATFORM: [asset({"tool": TOOL, "x86_64/helper": INTEL_TOOL})],
    Unneeded.HAS_COUNTERPART: [asset({"bin/tool-arm64": TOOL, "bin/tool": INTEL_TOOL})],
    Unneeded.INTEL_DOWNLOAD: [asset({"tool": TOOL}), asset({"tool": INTEL_TOOL}, "tool-1.0-macos")],
    MaybeUnused.NAMED_FOR_OTHERS: [asset({"tool": TOOL, "linux/x": fixture("tool-homebrew")})],
    MaybeUnused.LINUX_PROGRAM: [asset({"bin/tool": TOOL, "bin/guest-agent": ELF})],
    MaybeUnused.ROSETTA: [asset({"tool": TOOL, "helper": INTEL_TOOL}, "tool-1.0-macos")],
    MaybeUnused.SIDE_FILE: [asset({"bin/tool": TOOL, "share/tool/extras/old": INTEL_TOOL})],
    MaybeUnused.INTEL_PREBUILD: [npm({"prebuilds/darwin-x64/a.node": INTEL_ADDON})],
    MaybeUnused.REBUILT: [npm({"build/Release/a.node": INTEL_ADDON}, **SCRIPT)],
    LinkDoubt.NOT_GIVEN: [
        npm({"a.node": linking("@loader_path/../vips/liba.dylib")}, dependencies={"vips": "1.0.0"})
    ],
    LinkDoubt.MADE_BY_SCRIPT: [
        npm({"a.node": fixture("ext-rpath.so"), "install.js": "get('liba.dylib')"}, **SCRIPT)
    ],
    LinkDoubt.SYSTEM_COPY: [wheel({EXT: fixture("ext-zlib-sdk13.so")})],
    SymbolDoubt.NOT_GIVEN: [conda({"lib/liba.so": importing("_solve")}, depends=["solver"])],
    SymbolDoubt.FIRST_CALL: [
        asset({"libb.dylib": fixture("libb.dylib"), "liba.dylib": fixture("liba-empty.dylib")})
    ],
    SymbolDoubt.APPLE_NAME: [wheel({EXT: importing("_NSMadeUpName", also=[APPKIT])})],
    BinaryDoubt.TOLERATED: [wheel({EXT: fixture("ext-duprpath-sdk14.so")})],
    BinaryDoubt.NO_MINIMUM_SET: [wheel({EXT: binary("ext.so", minos="26")})],
    BinaryDoubt.SAME_MAJOR: [wheel({EXT: binary("ext.so", minos="11.3")})],
    BinaryDoubt.NONE_PROMISED: [asset({"tool": binary("tool", minos="12")})],
    PackingDoubt.ONLY_INTEL_SUFFERS: [wheel({EXT: ADDON}, tag=UNIVERSAL)],
    PackingDoubt.CLASH_MAY_BE_UNUSED: [asset({"tool": TOOL, "doc/a": "one", "doc/A": "two"})],
    PackingDoubt.MAY_BE_COPIED: [
        asset({"bin/tool": TOOL, "share/stubs/stub": TOOL}, modes={"share/stubs/stub": 0o644})
    ],
    PackingDoubt.CALLS_CHMOD: [npm({"bin/tool": TOOL, "index.js": "fs.chmodSync(tool, 0o755)"})],
    ReleaseDoubt.RARE_PYTHON: [
        wheel({EXT: ADDON}),
        wheel({"ext.so": ELF}, tag="pp310-pypy310_pp73-manylinux2014_x86_64"),
    ],
    ReleaseDoubt.MAY_COMPILE: [
        npm(
            {"prebuilds/darwin-aarch64/a.node": ADDON},
            dependencies={"node-gyp-build": "4"},
            **SCRIPT,
        )
    ],
    ReleaseDoubt.MAY_DO_WITHOUT: [npm({}, optionalDependencies={"demo-darwin-x64": "1.0.0"})],
    Unneeded.HAS_SOURCE_TWIN: [wheel({LINUX_MODULE: ELF, "demo/ext.py": ""}, tag=ANY)],
    Unneeded.NEVER_LOADED: [
        wheel(
            {"demo/old/liba.dylib": fixture("ext-home-x86_64.so"), "demo/libb.dylib": LIBA}, tag=ANY
        )
    ],
    MaybeUnused.GUARDED_IMPORT: [wheel(CORE | GUARDED | {EXT: INTEL_ADDON})],
    MaybeUnused.FOREIGN_MODULE: [
        wheel(CORE | {"demo/inotify.cpython-312-x86_64-linux-gnu.so": ELF})
    ],
    MaybeUnused.UNMENTIONED: [wheel(CORE | {"demo/stub": TOOL}, modes={"demo/stub": 0o100644})],
    MaybeUnused.ONE_OF_SEVERAL: [
        wheel(
            {"demo/a.py": "STUBS = ['old', 'new']", "demo/old": INTEL_TOOL, "demo/new": TOOL},
            tag=ANY,
        )
    ],
    MaybeUnused.INTEL_EXTRA: [wheel(CORE | {"demo/helper": INTEL_TOOL}, tag=UNIVERSAL)],
    LinkDoubt.LEANS_ON_ANOTHER: [
        wheel(
            {EXT: linking("@rpath/libtorch.dylib", also=["@rpath/libc10.dylib"])},
            requires=["torch"],
        )
    ],
    LinkDoubt.MAY_BE_OPENED_FIRST: [
        wheel({"demo/liba.dylib": LIBA, "demo/libb.dylib": NEEDS_LIBA})
    ],
    LinkDoubt.OPTIONAL_MODULE: [wheel(CORE | GUARDED | {EXT: fixture("ext-norpath.so")})],
    LinkDoubt.SIDE_PROGRAM: [wheel(CORE | {"demo/viewer": fixture("tool-homebrew")})],
    LinkDoubt.PLUG_IN: [wheel(CORE | {"demo/plugins/libb.dylib": NEEDS_LIBA})],
    LinkDoubt.LOADED_EARLIER: [
        wheel(
            {
                EXT: fixture("ext-rpath.so"),
                "demo/liba.dylib": LIBA,
                "demo/b/ext.so": fixture("ext-norpath.so"),
            }
        )
    ],
    SymbolDoubt.HOST_MAY_HAVE_IT: [
        wheel(CORE | {"demo/plugins/libx.dylib": importing("_register_me")})
    ],
    SymbolDoubt.FRAMEWORK_MAY_HAVE_IT: [wheel({EXT: importing("_NSMadeUpName")})],
    BinaryDoubt.ARM64E: [wheel({EXT: resign(poke(ADDON, 8, "<I", 2))})],
    BinaryDoubt.REFUSAL_UNCONFIRMED: [
        wheel({EXT: binary("ext.so", rpaths=["@loader_path"] * 2, sdk="15.0")})
    ],
    PackingDoubt.OTHER_PYTHONS_BUILT: [
        wheel({EXT: ADDON, EXT.replace("312", "313"): ADDON}, tag=ANY_PYTHON)
    ],
    PackingDoubt.SOURCE_TWIN: [wheel({EXT: ADDON, "demo/ext.py": ""}, tag=ANY_PYTHON)],
    PackingDoubt.ONLY_PIP_DROPS_BIT: [wheel({PROGRAM: TOOL}, modes={PROGRAM: 0o755})],
    VersionDoubt.MAY_SHIP_APART: [
        wheel({EXT: ADDON}, requires=["engine>=2"]),
        wheel({"engine/liba.dylib": LIBA}, name="engine"),
    ],
}


@pytest.mark.parametrize("doubt", KINDS, ids=str)
def test_a_sound_kind_of_package_needs_it(doubt, tmp_path):
    report = check(*(make(tmp_path) for make in KINDS[doubt]))
    assert (report.verdict, doubt in doubts(report)) == ("pass", True)


def test_a_library_that_users_are_told_to_install(tmp_path):
    path = make_wheel(tmp_path, {EXT: fixture("ext-homebrew.so")})
    assert doubts(check(path, external_libraries=("liba.dylib",))) == {LinkDoubt.DECLARED}


def test_two_packages_with_an_openmp_each(tmp_path):
    ours = {
        EXT: binary("ext-omp.so", "@loader_path/libomp.dylib"),
        "demo/libomp.dylib": fixture("libomp.dylib"),
    }
    theirs = make_wheel(tmp_path, {"other/libomp.dylib": fixture("libomp.dylib")}, name="other")
    assert BinaryDoubt.TWO_RUNTIMES in doubts(
        check(make_wheel(tmp_path, ours), companions=[theirs])
    )
