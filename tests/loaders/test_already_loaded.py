import pytest

from tests.rules.wheels import (
    EXT,
    HERE,
    IMPORTED,
    LIBA,
    binary,
    linking,
    outcome,
    table,
)
from tests.support.builders import fixture

LOST, PRESUMED = "error:unresolved-library", "note:unresolved-library"
NEEDY = IMPORTED | {EXT: fixture("ext-norpath.so")}
SHIPPED = NEEDY | {"demo/libs/liba.dylib": LIBA}
OPENER = {"demo/first/ext.so": linking("@loader_path/../libs/liba.dylib")}
PRELOAD = HERE + "ctypes.CDLL(here / 'libs/liba.dylib')"
RENAMED = {"demo/libs/liba.dylib": binary("liba.dylib", id="/DLC/liba.dylib")}
OTHER_CASE = {"demo/libs/liba.dylib": binary("liba.dylib", id="@rpath/libA.dylib")}
HOST = {"host/liba.dylib": LIBA}
LAUNCHER = {"demo/launcher": fixture("tool") + b"liba.dylib\0"}
CASES = {
    "nothing loads it": (LOST, SHIPPED),
    "another extension reaches it by path": (PRESUMED, SHIPPED | OPENER),
    "Python opens it": (PRESUMED, SHIPPED | {"demo/boot.py": PRELOAD}),
    "only a test opens it": (LOST, SHIPPED | {"demo/tests/boot.py": PRELOAD}),
    "a launcher names it": (PRESUMED, SHIPPED | LAUNCHER),
    "a launcher does not name it": (LOST, SHIPPED | {"demo/launcher": fixture("tool")}),
    "it no longer has that install name": (LOST, NEEDY | OPENER | RENAMED),
    "install names keep their case": (LOST, NEEDY | OPENER | OTHER_CASE),
    "@loader_path is never compared as text": (
        LOST,
        OPENER
        | {
            EXT: linking("@loader_path/liba.dylib"),
            "demo/libs/liba.dylib": binary("liba.dylib", id="@loader_path/liba.dylib"),
        },
    ),
    "a companion's extension loads it": (
        PRESUMED,
        NEEDY,
        {"beside": {"host": HOST | {"host/ext.so": fixture("ext-rpath.so")}}},
    ),
    "a companion only holds it": (LOST, NEEDY, {"beside": {"host": HOST}}),
    "its symbols are still checked": (
        f"error:missing-symbol {PRESUMED}",
        NEEDY | {"demo/boot.py": PRELOAD, "demo/libs/liba.dylib": fixture("liba-empty.dylib")},
    ),
    "a program starts with nothing loaded": (
        LOST,
        OPENER
        | {"demo/libs/liba.dylib": LIBA, "demo-1.0.data/scripts/tool": fixture("tool-rpath")},
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_an_install_name_counts_only_with_evidence(expected, files, options):
    assert outcome(files, **options) == expected
