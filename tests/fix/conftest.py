import pytest

from mac_artifact_check import api


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def fix(out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *specs, **options: api.fix(*specs, **{"out_dir": out} | options)
