"""Shapes taken from published wheels, each beside its nearest broken twin."""

import pytest

from tests.rules.wheels import (
    ANY,
    CORE,
    EXT,
    GUARDED,
    IMPORTED,
    LIBA,
    binary,
    importing,
    judge,
    linking,
    table,
)
from tests.support.builders import faults, fixture

FRAMEWORKS = "/System/Library/Frameworks"
APPKIT = f"{FRAMEWORKS}/AppKit.framework/Versions/C/AppKit"
BLAS = f"{FRAMEWORKS}/Accelerate.framework/Versions/A/Frameworks/vecLib.framework/libBLAS.dylib"
BREWED = "/opt/homebrew/lib/liba.dylib"
INTEL = {EXT: fixture("ext-x86_64.so")}
OPENS_LIBB = {"demo/__init__.py": "ctypes.CDLL(here / 'libb.dylib')"}

CASES = {
    "a requirement's C names": (
        ["warning:missing-symbol"],
        {EXT: importing("_mtx_solve")},
        {"requires": ["matrix"]},
    ),
    "an unrelated requirement": (
        ["error:missing-symbol"],
        {EXT: importing("_mtx_solve")},
        {"requires": ["attrs"]},
    ),
    "BLAS that another module loads": (
        [],
        {EXT: importing("_cblas_dgemm"), "demo/b/ext.abi3.so": binary("ext.so", also=[BLAS])},
    ),
    "BLAS that nothing loads": (["error:missing-symbol"], {EXT: importing("_cblas_dgemm")}),
    "zlib behind a framework": (
        ["warning:missing-symbol"],
        {EXT: importing("_deflate", also=[APPKIT])},
    ),
    "zlib with no framework": (["error:missing-symbol"], {EXT: importing("_deflate")}),
    "a name that only starts like Apple's": (
        ["error:missing-symbol"],
        {EXT: importing("_SCIPcreate")},
    ),
    "a guarded Intel module beside a core": (["warning:wrong-arch"], INTEL | GUARDED | CORE),
    "an unguarded one": (["error:wrong-arch"], INTEL | IMPORTED | CORE),
    "a library in a pinned part of the project": (
        ["warning:unresolved-library"],
        {EXT: linking("@rpath/libengine.dylib")} | IMPORTED,
        {"requires": ["demob==1.0"]},
    ),
    "a library in a pinned sibling": (
        ["warning:unresolved-library"],
        {EXT: linking("@rpath/libengine.dylib")} | IMPORTED,
        {"name": "demo_addons", "requires": ["demo-essentials==1.0"]},
    ),
    "libraries that another package opens in order": (
        ["warning:unresolved-library"],
        {"demo/liba.dylib": LIBA, "demo/libb.dylib": fixture("libb-norpath.dylib")},
    ),
    "a program among builds for each architecture": (
        ["warning:wrong-arch"],
        {
            "demo/__init__.py": "CHOICES = ['stub-old', 'stub-arm64']",
            "demo/stub-old": fixture("tool-x86_64"),
            "demo/stub-arm64": fixture("tool"),
        },
        {"tag": ANY},
    ),
    "a library that a module waits for": (
        ["error:external-library"],
        OPENS_LIBB
        | {
            EXT: binary("ext-libb.so", rpaths=[]),
            "demo/libb.dylib": binary("libb.dylib", BREWED),
        },
    ),
    "a library that only the failing load reaches": (
        ["error:external-library"],
        {
            EXT: linking(BREWED, also=["@loader_path/libb.dylib"]),
            "demo/libb.dylib": binary("libb.dylib", "@loader_path/liba.dylib"),
            "demo/liba.dylib": binary("liba.dylib", id=BREWED),
        },
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_shape(expected, files, options):
    assert faults(judge(files, **options)) == expected
