import pytest

from tests.rules.wheels import (
    HERE,
    LIBA,
    severity,
    table,
)
from tests.support.builders import fixture

TOOL, SCRIPT = "demo/tool", "demo-1.0.data/scripts/tool"
CHMOD = {"demo/run.py": HERE + "os.chmod(here / 'tool', 0o755)"}


def packed(path, mode, more=None):
    return {path: fixture("tool")} | (more or {}), {"modes": {path: mode}}


CASES = {
    "0755": (None, *packed(TOOL, 0o100755)),
    "0711": (None, *packed(TOOL, 0o100711)),
    "0644": ("error", *packed(TOOL, 0o100644)),
    "no mode at all": ("error", *packed(TOOL, 0)),
    "0644 in bin": ("error", *packed(SCRIPT, 0o100644)),
    "a mode that only uv honours": ("warning", *packed(TOOL, 0o755)),
    "the package calls chmod": ("warning", *packed(TOOL, 0o100644, CHMOD)),
    "a library": (None, {"demo/liba.dylib": LIBA}, {"modes": {"demo/liba.dylib": 0o100600}}),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("not-executable", files, **options) == expected
