import pytest

from mac_artifact_check._versions import MacOS
from tests.macho.support import metal_library, read


@pytest.mark.parametrize(
    ("data", "minos"),
    [
        (metal_library(14, 2), MacOS(14, 2)),
        (metal_library(16), MacOS(26)),
        (metal_library(18, system=0x82), None),
        (metal_library(0, system=0), None),
    ],
    ids=["macOS", "macOS 26 by its early number", "iOS", "no target"],
)
def test_a_metal_library_gives_its_macos_and_is_never_loaded(data, minos):
    assert (read(data).image.minos, read(data).loadable) == (minos, False)
