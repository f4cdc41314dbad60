import pytest

from mac_artifact_check._clients import http
from tests.projects.support import World
from tests.support.registry import Registry


@pytest.fixture
def world(tmp_path, monkeypatch):
    """An empty project folder, a registry, and a server that no check may ever contact."""
    monkeypatch.setattr(http, "PAUSE_SECONDS", 0)
    (tmp_path / "app").mkdir()
    monkeypatch.chdir(tmp_path / "app")
    with Registry() as registry, Registry() as untrusted:
        yield World(registry, untrusted.url, tmp_path)
        assert not untrusted.requests
