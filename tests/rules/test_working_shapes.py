"""Shapes taken from published wheels, each beside its nearest broken twin."""

import pytest

from tests.rules.wheels import (
    ANY,
    CORE,
    EXT,
    GUARDED,
    HERE,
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
ENGINE = {EXT: linking("@rpath/libengine.dylib")}
OPENS_LIBB = {"demo/__init__.py": HERE + "ctypes.CDLL(here / 'libb.dylib')"}
MAY_OPEN_LIBB = {"demo/__init__.py": HERE + "def load():\n ctypes.CDLL(here / 'libb.dylib')"}

CASES = {
    "a requirement's C names": (
        ["warning:missing-symbol"],
        {EXT: importing("_mtx_solve"), "demo/__init__.py": "from matrix import eye"},
        {"requires": ["matrix"]},
    ),
    "the same, from a requirement that nothing imports": (
        ["error:missing-symbol"],
        {EXT: importing("_mtx_solve")},
        {"requires": ["matrix"]},
    ),
    "letters that a long requirement happens to hold": (
        ["error:missing-symbol"],
        {EXT: importing("_png_read_info")},
        {"requires": ["packaging"]},
    ),
    "a requirement's C++ names": (
        ["warning:missing-symbol"],
        {EXT: importing("__ZN6matrix5solveEv")},
        {"requires": ["matrix"]},
    ),
    "a requirement's word in the middle of a name": (
        ["error:missing-symbol"],
        {EXT: importing("_flac_metadata_read")},
        {"requires": ["importlib-metadata"]},
    ),
    "a named library with a fixed path, beside a core": (
        ["warning:external-library"],
        CORE | MAY_OPEN_LIBB | {"demo/libb.dylib": binary("libb.dylib", BREWED)},
    ),
    "a named library with an @rpath link, beside a core": (
        ["warning:unresolved-library"],
        CORE | MAY_OPEN_LIBB | {"demo/libb.dylib": fixture("libb-norpath.dylib")},
    ),
    "a named library beside one that nothing opens": (
        ["error:unresolved-library"],
        OPENS_LIBB | {"demo/libb.dylib": fixture("libb-norpath.dylib"), "demo/libx.dylib": LIBA},
    ),
    "a module in a test folder that the package imports": (
        ["error:wrong-arch"],
        CORE
        | {
            "demo/__init__.py": "from .test import ext",
            "demo/test/ext.cpython-312-darwin.so": fixture("ext-x86_64.so"),
        },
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
    "a library in a pinned sibling that the code imports": (
        ["warning:unresolved-library"],
        ENGINE | {"demo/__init__.py": "from demo_base import x\nfrom . import ext"},
        {"requires": ["demo-base==1.0"]},
    ),
    "a pinned sibling that nothing loads": (
        ["error:unresolved-library"],
        ENGINE | IMPORTED,
        {"requires": ["demo-stubs==1.0"]},
    ),
    "a requirement that is imported only to load its libraries": (
        ["warning:unresolved-library"],
        ENGINE | {"demo/__init__.py": "import motor  # noqa\nfrom . import ext"},
        {"requires": ["motor"]},
    ),
    "a requirement that is imported to be used": (
        ["error:unresolved-library"],
        ENGINE | {"demo/__init__.py": "import motor\nfrom . import ext\nmotor.start()"},
        {"requires": ["motor"]},
    ),
    "a requirement whose name is part of a word in the library's": (
        ["error:unresolved-library"],
        ENGINE | IMPORTED,
        {"requires": ["gin"]},
    ),
    "an imported folder that is named like a platform": (
        ["error:wrong-arch"],
        CORE
        | {
            "demo/__init__.py": "from .intel import ext",
            "demo/intel/ext.abi3.so": fixture("ext-x86_64.so"),
        },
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
