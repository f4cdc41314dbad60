import pytest

from tests.rules.wheels import (
    IMPORTED,
    finding,
    severity,
    table,
)
from tests.support.builders import fixture


def built(*suffixes):
    return IMPORTED | {f"demo/ext{suffix}.so": fixture("ext.so") for suffix in suffixes}


def tagged(pythons):
    return {"tag": f"{pythons}-macosx_11_0_arm64"}


CP311, CP312, FREE = (f".cpython-{python}-darwin" for python in ("311", "312", "312t"))
PINNED = {"demo-1.0.dist-info/METADATA": "Name: demo\nRequires-Python: ==3.12.*\n"}
CASES = {
    "its own suffix": (None, built(CP312)),
    "abi3": (None, built(".abi3"), tagged("cp39-abi3")),
    "a bare suffix": (None, built(""), tagged("py3-none")),
    "another Python's": ("error", built(CP311)),
    "another Python's beside its own": (None, built(CP311, CP312)),
    "one Python's under abi3": ("error", built(CP312), tagged("cp39-abi3")),
    "one Python's under py3": ("error", built(CP312), tagged("py3-none")),
    "narrowed by Requires-Python": (None, built(CP312) | PINNED, tagged("py3-none")),
    "several, but not all": ("warning", built(CP311, CP312), tagged("py3-none")),
    "with a pure-Python twin": ("warning", built(CP311) | {"demo/ext.py": ""}),
    "free-threaded, in a plain wheel": ("error", built(FREE)),
    "plain, in a free-threaded wheel": (
        "error",
        built(".cpython-313-darwin"),
        tagged("cp313-cp313t"),
    ),
    "free-threaded throughout": (None, built(".cpython-313t-darwin"), tagged("cp313-cp313t")),
    "PyPy": (None, built(".pypy310-pp73-darwin"), tagged("pp310-pypy310_pp73")),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("wrong-python-abi", files, **options) == expected


def test_the_pythons_left_out_are_named():
    assert "for Python 3.11, 3.13, 3.14" in finding(built(CP312), **tagged("cp311-abi3")).message
