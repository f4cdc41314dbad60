import pytest
from packaging.tags import Tag

from mac_artifact_check._macos.python import Python

PLATFORM = "macosx_11_0_arm64"


@pytest.mark.parametrize("abi", ["pp73", "pp80"])
def test_pypy_takes_wheels_of_each_of_its_abis(abi):
    assert Tag("pp311", f"pypy311_{abi}", PLATFORM) in Python(11, "pp").tags((PLATFORM,))
