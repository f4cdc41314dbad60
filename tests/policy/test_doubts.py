"""The kind of package that each doubt about an npm package, conda package or asset is there for."""

import pytest

from mac_artifact_check._doubts.binaries import BinaryDoubt, PackingDoubt
from mac_artifact_check._doubts.files import MaybeUnused, Unneeded
from mac_artifact_check._doubts.links import LinkDoubt, SymbolDoubt
from mac_artifact_check._doubts.releases import ReleaseDoubt, VersionDoubt
from tests.formats.support import make_conda, make_npm, make_tar
from tests.rules.wheels import EXT, UNIVERSAL, binary, importing, linking
from tests.support.builders import check, doubts, fixture, make_wheel

TOOL, INTEL_TOOL, ELF = map(fixture, ("tool", "tool-x86_64", "ext-linux.so"))
ADDON, INTEL_ADDON, LIBA = map(fixture, ("ext.so", "ext-x86_64.so", "liba.dylib"))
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
    BinaryDoubt.NO_PROMISE_BROKEN: [wheel({EXT: binary("ext.so", minos="11.3")})],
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
    VersionDoubt.MAY_SHIP_APART: [
        wheel({EXT: ADDON}, requires=["engine>=2"]),
        wheel({"engine/liba.dylib": LIBA}, name="engine"),
    ],
}


@pytest.mark.parametrize("doubt", KINDS, ids=str)
def test_a_sound_kind_of_package_needs_it(doubt, tmp_path):
    report = check(*(make(tmp_path) for make in KINDS[doubt]))
    assert (report.verdict, doubt in doubts(report)) == ("pass", True)
