import pytest

from tests.rules.wheels import (
    EXT,
    binary,
    severity,
    table,
)
from tests.support.builders import fixture


def bundling(folder, install_name):
    return {
        f"{folder}/ext.so": binary("ext-omp.so", "@loader_path/libomp.dylib"),
        f"{folder}/libomp.dylib": binary("libomp.dylib", id=install_name),
    }


OWN, SHARED = bundling("demo", "/DLC/libomp.dylib"), "@rpath/libomp.dylib"
HOST = {"beside": {"host": bundling("host", SHARED)}}
BY_RPATH = {EXT: fixture("ext-omp.so"), "demo/libomp.dylib": fixture("libomp.dylib")}
CASES = {
    "one copy": (None, OWN),
    "a second in a companion": ("warning", OWN, HOST),
    "a second in the wheel": ("warning", OWN | bundling("demo/sub", "/DLC/sub/libomp.dylib")),
    "a spare that nothing links": (None, OWN | {"demo/old/libomp.dylib": fixture("libomp.dylib")}),
    "one @rpath name, so loaded once": (None, BY_RPATH, HOST),
    "one install name, but linked by path": ("warning", bundling("demo", SHARED), HOST),
    "the companion's copy is used": (
        None,
        {EXT: binary("ext-omp.so", rpaths=["@loader_path/../host"])},
        HOST,
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("duplicate-runtime", files, **options) == expected
