import pytest

from tests.rules.wheels import (
    finding,
    severity,
    table,
)

CASES = {
    "letter case": ("warning", {"demo/Util.py": "a", "demo/util.py": "b"}),
    "a folder's case": ("warning", {"demo/A/x.py": "a", "demo/a/x.py": "bb"}),
    "Unicode form": ("warning", {"demo/\u00e9.txt": "a", "demo/e\u0301.txt": "b", "demo/a.py": ""}),
    "once installed": ("warning", {"demo/a.py": "a", "demo-1.0.data/purelib/demo/A.py": "b"}),
    "the same content": (None, {"demo/Util.py": "a", "demo/util.py": "a"}),
    "folders that merge": (None, {"demo/A/x.py": "a", "demo/a/y.py": "b"}),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("name-collision", files, **options) == expected


def test_both_names_are_given():
    assert finding(CASES["letter case"][1]).message.startswith("demo/Util.py and demo/util.py ")
