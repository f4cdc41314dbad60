import os

import pytest

from mac_artifact_check._clients import http
from mac_artifact_check._settings import Settings
from tests.support.registry import Registry


@pytest.fixture(autouse=True)
def _no_pauses_or_credentials(monkeypatch):
    monkeypatch.setattr(http, "PAUSE_SECONDS", 0)
    for name in list(os.environ):
        if name.startswith("MAC_ARTIFACT_CHECK_") and name != "MAC_ARTIFACT_CHECK_TEST_ALL":
            monkeypatch.delenv(name)


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def elsewhere():
    with Registry() as server:
        yield server


@pytest.fixture
def settings(registry, tmp_path):
    return Settings(cache_dir=tmp_path / "cache", **registry.settings())
