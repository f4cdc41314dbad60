"""Shapes whose cost could outgrow their size."""

import pytest

from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders import exports
from tests.rules.wheels import EXT, LIBA, binary, finding, importing, judge, linking, outcome


def chain(length):
    """A module, then libraries that each link the next. The last one's link leads nowhere."""
    libraries = {
        f"demo/{n}.dylib": binary("liba.dylib", id=f"/{n}", also=[f"@loader_path/{n + 1}.dylib"])
        for n in range(length)
    }
    return {EXT: linking("@loader_path/0.dylib"), **libraries}


def test_a_long_chain_is_shown_by_its_ends():
    shown = finding(chain(100)).chain
    assert shown[:2] == (EXT, "...")
    assert shown[-2:] == ("demo/99.dylib", "@loader_path/100.dylib")
    assert len(shown) < 100


def test_too_much_work_is_refused_by_name():
    report = judge(chain(100), limits=Limits(table_entries=500))
    assert report.verdict == "incomplete"
    assert "following its links is past the table-entries limit" in report.not_checked[0].reason


def test_modules_that_share_libraries_share_the_search():
    files = chain(20) | {"demo/20.dylib": LIBA}
    files |= {f"demo/ext.cpython-3{n}-darwin.so": files[EXT] for n in range(50)}
    assert judge(files, limits=Limits(table_entries=3000)).verdict == "pass"


@pytest.mark.parametrize(("symbol", "expected"), [("_a", ""), ("_b", "error:missing-symbol")])
def test_listed_exports_answer_flat_lookups_as_tries_do(monkeypatch, symbol, expected):
    monkeypatch.setattr(exports, "_PROBES_BEFORE_LISTING", -1)
    module = importing(symbol, also=["@loader_path/liba.dylib"])
    assert outcome({EXT: module, "demo/liba.dylib": LIBA}) == expected
