import pytest

from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.specs import previous
from tests.sources.helpers import fetched
from tests.support.published import require_network

pytestmark = pytest.mark.published


@pytest.fixture
def settings(tmp_path):
    require_network()
    return Settings(cache_dir=tmp_path)


@pytest.mark.parametrize(
    ("spec", "sha256"),
    [
        ("pkg:pypi/six@1.16.0", "8abb2f1d86890a2dfb989f9a77cfcfd3e47c2a354b01111771326f8aa26e0254"),
        (
            "pkg:maven/com.github.jnr/jffi@1.3.7?classifier=native",
            "1e62f6c3c96f961e6182a5ff4397dd6c92188cc29e726f41c599722882acf9b9",
        ),
        (
            "pkg:npm/@rollup/rollup-darwin-arm64@4.24.0",
            "30dd4327a6b3f2d254e81f5f0ad3615ba09985a2bd78221a2ad106e1dcc668a6",
        ),
        (
            "pkg:conda/libffi@3.4.2?build=h3422bc3_5&type=tar.bz2",
            "41b3d13efb775e340e4dba549ab5c029611ea6918703096b2eaa9c015c0750ca",
        ),
    ],
)
def test_a_real_package(spec, sha256, settings):
    assert [file.sha256 for file in fetched(spec, settings)] == [sha256]


@pytest.mark.parametrize(
    ("package", "checked", "before"),
    [
        ("pkg:pypi/unicorn", "2.1.2", "2.1.1"),
        ("pkg:maven/com.microsoft.onnxruntime/onnxruntime", "1.12.1", "1.12.0"),
        ("pkg:npm/esbuild", "0.21.5", "0.21.4"),
    ],
)
def test_a_real_history(package, checked, before, settings):
    assert previous(f"{package}@{checked}", settings, checked) == f"{package}@{before}"
