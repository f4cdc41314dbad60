import pytest

from mac_artifact_check._clients import http
from tests.support.builders import check
from tests.support.registry import Registry


@pytest.fixture
def registry(monkeypatch):
    monkeypatch.setattr(http, "PAUSE_SECONDS", 0)
    with Registry() as server:
        yield server


@pytest.fixture
def online(registry, tmp_path):
    """`check`, with every registry on loopback."""
    mirrors = registry.settings() | {"cache_dir": tmp_path / "cache"}
    return lambda *specs, **settings: check(*specs, **mirrors, **settings)
