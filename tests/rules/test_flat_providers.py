"""Symbols that a module takes, by flat lookup, from a requirement that the code loads first."""

import pytest

from mac_artifact_check._doubts.links import SymbolDoubt
from tests.rules.wheels import EXT, LIBA, finding, importing, outcome, severity, table
from tests.support.macho_edit import resign

INIT = "demo/__init__.py"
USES = "import {0}\n{0}.start()\nfrom . import ext"
CXX = importing("__ZN3c106Tensor3dimEv")


def compiled_with(folder):
    return CXX + f"/build/lib/python3.12/site-packages/{folder}/core.h\0".encode()


def case(expected, source, module, requirement="engine"):
    return expected, {INIT: source, EXT: module}, {"requires": [requirement]}


HEADERS = compiled_with("engine/include/c10")
CASES = {
    "its headers have the namespace": case("warning", USES.format("engine"), HEADERS),
    "it is imported only to load it": case("warning", "import engine\nfrom . import ext", CXX),
    "it is imported too late": case("error", "from . import ext\nimport engine", HEADERS),
    "its headers are for other names": case(
        "error", USES.format("numpy"), compiled_with("numpy/include/numpy"), "numpy"
    ),
    "it is merely used": case("error", USES.format("numpy"), CXX, "numpy"),
    "it is used and pinned": case("error", USES.format("six"), CXX, "six==1.16"),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("missing-symbol", files, **options) == expected


def builds(other, test="engine.version < 2"):
    choice = f"if {test}:\n    from . import ext as _c\nelse:\n    from . import new as _c"
    return {
        INIT: f"import engine\n{choice}",
        EXT: importing("_gone"),
        "demo/new.abi3.so": resign(importing(other).replace(b"PyInit_ext", b"PyInit_new")),
    }


def test_one_build_for_each_version_of_a_companion():
    beside = {"engine": {"engine/liba.dylib": LIBA}}
    found = finding(builds("_a"), beside=beside)
    assert (found.severity, SymbolDoubt.OTHER_BUILD.why in found.severity_reason) == (
        "warning",
        True,
    )
    assert outcome(builds("_lost"), beside=beside) == "error:missing-symbol"
    assert outcome(builds("_a", test="True"), beside=beside) == "error:missing-symbol"
