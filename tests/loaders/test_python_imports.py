import pytest

from tests.rules.wheels import (
    CORE,
    EXT,
    finding,
)
from tests.support.builders import fixture

BROKEN = CORE | {EXT: fixture("ext-norpath.so")}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from . import ext", "error"),
        ("from .ext import *", "error"),
        ("import demo.ext as e", "error"),
        ("from demo import core, ext", "error"),
        ("try:\n import demo.ext\nexcept ImportError as e:\n raise RuntimeError from e", "error"),
        ("try:\n import demo.ext\nexcept ImportError:\n pass", "warning"),
        (
            "from contextlib import suppress\nwith suppress(ImportError):\n from . import ext",
            "warning",
        ),
        ("def load():\n from . import ext", "warning"),
        ("import typing\nif typing.TYPE_CHECKING:\n from . import ext", "warning"),
        ("import importlib\nimportlib.import_module('.ext', __name__)", "error"),
        ("import sys\nif sys.platform == 'darwin':\n from . import ext", "error"),
        ("import sys\nif sys.platform == 'linux':\n from . import ext", "warning"),
        ("import other\nif other.wanted():\n from . import ext", "warning"),
        ("def load():\n from . import ext\nload()", "error"),
        ("try:\n from . import ext\nexcept ImportError:\n ext = None\next.start()", "error"),
        ("# from . import ext", "warning"),
        ("from other import ext", "warning"),
        ("from . import ext (", "warning"),
        ("from . import ext\nx = 'import'\ny = (", "error"),
        ("from . import ext\nx = '''import\ny'''", "error"),
        ("try:\n import demo.ext\nexcept ImportError:\n raise\nx = 1", "error"),
        pytest.param("from . import ext\n" + "x = 1\n" * 400_000, "error", id="huge"),
        pytest.param(f"x = {'1+' * 900}1\nfrom . import ext", "error", id="deep"),
    ],
)
def test_only_an_unguarded_import_makes_a_module_essential(source, expected):
    assert finding(BROKEN | {"demo/__init__.py": source}).severity == expected


@pytest.mark.parametrize(
    ("path", "expected"), [("demo/sub/a.py", "error"), ("demo/tests/a.py", "warning")]
)
def test_a_tests_import_does_not_count(path, expected):
    assert finding(BROKEN | {path: "from .. import ext"}).severity == expected
