"""The package works away from its checkout, however it was installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from mac_artifact_check._report.render import FORMATS
from tests.report.samples import READABLE
from tests.support.published import require_network
from tests.support.tools import need

ROOT = Path(__file__).parents[2]
STORED_REPORT = ROOT / "tests" / "report" / "schema-1.json"

pytestmark = pytest.mark.published


def run(*command, code=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == code, done.stderr
    return done.stdout


def wheel(source):
    run(find_uv_bin(), "build", "--python", sys.executable, "--wheel", "-o", "dist", source)
    return next(Path("dist").glob("*.whl"))


def wheel_from_sdist(source):
    run(find_uv_bin(), "build", "--python", sys.executable, "--sdist", "-o", "dist", source)
    return wheel(next(Path("dist").glob("*.tar.gz")))


def git_url(source):
    git = (need("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "-m", "test")
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, wheel_from_sdist, git_url])
def test_every_format_renders_once_installed(package, tmp_path, broken):
    require_network()
    source = tmp_path / "source"
    for folder in ("src", "templates"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True)
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, source)
    run(find_uv_bin(), "venv", "--python", sys.executable, "env")
    run(find_uv_bin(), "pip", "install", "--python", "env", package(source))
    shutil.rmtree(source)

    program = "env/bin/mac-artifact-check"
    for format in FORMATS:
        assert "external-library" in run(program, "check", broken, "--format", format, code=1)
    assert READABLE in run(program, "render", STORED_REPORT)
    assert "Remedy" in run(program, "explain", "wrong-arch")
