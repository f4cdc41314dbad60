import json
import tracemalloc
from itertools import pairwise

import pytest

from mac_artifact_check._sources import repodata
from mac_artifact_check._sources.specs import previous, resolve
from mac_artifact_check._sources.version_order import conda_key
from tests.sources.helpers import failure, names

FILES = (
    "demo-1.9-py311h0000000_0.conda",
    "demo-1.9-py312h0000000_0.conda",
    "demo-1.10-py311h1111111_0.tar.bz2",
    "demo-1.10-py312h2222222_0.conda",
    "demo-1.10-py312h3333333_1.conda",
    "demo-1.10-py312h3333333_1.tar.bz2",
    "demo-2.0rc1-py312h4444444_0.conda",
    "demo-extra-3.0-0.conda",
    "my-demo-3.0-0.conda",
)


@pytest.fixture(params=[True, False], ids=["zst", "json"])
def channel(request, registry):
    for name in FILES:
        registry.add_conda(name, zst=request.param)


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("", (2, 4)),
        ("@1.9", (0, 1)),
        ("@2.0rc1", (6,)),
        ("@1.10?build=py312h2222222_0", (3,)),
        ("@1.10?type=tar.bz2&subdir=osx-arm64&channel=conda-forge", (2, 5)),
    ],
)
def test_the_newest_build_of_each_variant(suffix, expected, channel, settings):
    assert names(f"pkg:conda/demo{suffix}", settings) == [FILES[index] for index in expected]


def test_what_is_absent_is_named(channel, settings):
    assert "no such package" in failure("pkg:conda/other", settings)
    assert "the latest is 1.10" in failure("pkg:conda/demo@7", settings)
    assert "no such build" in failure("pkg:conda/demo@1.9?build=x", settings)


def test_other_channels_and_subdirs(registry, settings):
    registry.add_conda("demo-1-0.conda", channel="mine", subdir="noarch")
    address = f"{registry.url}/conda/mine"
    for query in ("channel=mine", f"channel={address}", f"repository_url={address}"):
        assert names(f"pkg:conda/demo?{query}", settings) == ["demo-1-0.conda"]
    assert "osx-64 has no" in failure("pkg:conda/demo?channel=mine&subdir=osx-64", settings)


def test_a_build_that_left_the_index(registry, settings):
    registry.serve("/conda/conda-forge/osx-arm64/demo-1-h_0.tar.bz2", b"withdrawn")
    [source], [notice] = resolve("pkg:conda/demo@1?build=h_0", settings)
    assert source.fetch()[0].path.read_bytes() == b"withdrawn" and "not be verified" in notice


def test_previous_follows_the_variant(channel, settings):
    assert previous("pkg:conda/demo", settings, "2.0") == "pkg:conda/demo@1.10"
    assert previous("pkg:conda/demo@1.9", settings, "") is None
    found = previous("pkg:conda/demo@1.10?build=py312h3333333_1&type=tar.bz2", settings, "")
    assert found == "pkg:conda/demo@1.9?build=py312h0000000_0"


@pytest.mark.parametrize("window", range(200, 208))
def test_records_that_straddle_a_window(window, registry, settings, monkeypatch):
    monkeypatch.setattr(repodata, "_WINDOW", window)
    files = [f"demo-1-v{number}_0.conda" for number in range(10, 40)]
    for name in files:
        registry.add_conda(name)
    assert [source.name for source in resolve("pkg:conda/demo", settings).files] == files


def test_a_large_index_is_not_held_in_memory(registry, settings):
    records = {f"other{n}-1-0.conda": {"depends": ["x" * 2000]} for n in range(15_000)}
    index = json.dumps({"packages.conda": records | {"demo-1-0.conda": {}}})
    registry.serve("/conda/conda-forge/osx-arm64/repodata.json", index)
    tracemalloc.start()
    try:
        assert resolve("pkg:conda/demo@1", settings).files[0].name == "demo-1-0.conda"
        assert tracemalloc.get_traced_memory()[1] < len(index) / 2
    finally:
        tracemalloc.stop()


def test_version_order():
    ordered = "0.4 0.4.1.rc 0.4.1 0.9.6 1.1dev1 1.1a1 1.1.0rc1 1.1 1.1.post1 1.1.1 1.10 2024 1!0.1"
    assert all(conda_key(a) < conda_key(b) for a, b in pairwise(ordered.split()))
    assert conda_key("1.1") == conda_key("1.1.0")
