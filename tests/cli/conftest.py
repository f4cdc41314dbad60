from typing import NamedTuple

import pytest

from mac_artifact_check._cli import main
from tests.support.builders import fixture, make_wheel


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def sound(tmp_path):
    return make_wheel(tmp_path, {"sound/ext.so": fixture("ext.so")}, name="sound")


@pytest.fixture
def broken(tmp_path):
    files = {"broken/__init__.py": "from . import ext", "broken/ext.so": fixture("ext-homebrew.so")}
    return make_wheel(tmp_path, files, name="broken")
