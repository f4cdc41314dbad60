"""Runs each test of under_act.py in a network that has only loopback, since act calls out."""

import hashlib
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.github import under_act
from tests.github.runner import ROOT
from tests.support.published import CACHE, require_network
from tests.support.tools import need, unavailable

pytestmark = pytest.mark.published


@pytest.fixture(scope="module")
def offline():
    need("act"), need("ip"), need("git")
    flags = "-n" if os.geteuid() == 0 else "-rn"
    command = [need("unshare"), flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        unavailable("this user may not create a network namespace")
    return command


@pytest.fixture(scope="module")
def wheelhouse(offline):
    """The action's pinned dependencies, for its pip to find without an index.

    They are downloaded, and so checked against their hashes, whenever the pins change.
    """
    pins = sorted((ROOT / "src" / "mac_artifact_check" / "_action" / "requirements").glob("*.txt"))
    identity = hashlib.sha256(sys.version.encode() + b"".join(map(Path.read_bytes, pins)))
    folder = CACHE / f"action-wheels-{identity.hexdigest()[:12]}"
    if not folder.exists():
        require_network()
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            arguments = [f"--dest={scratch}/wheels", *(f"--requirement={path}" for path in pins)]
            subprocess.run([*command, *arguments], check=True)
            with suppress(OSError):  # another worker was first
                Path(scratch, "wheels").rename(folder)
    return folder


@pytest.mark.parametrize("name", [name for name in vars(under_act) if name.startswith("test_")])
def test_under_act(offline, wheelhouse, tmp_path, name):
    inner = ["-m", "pytest", f"--basetemp={tmp_path}/inner", f"{under_act.__file__}::{name}"]
    done = subprocess.run(
        [*offline, sys.executable, *inner, "-p", "no:cacheprovider", "--tb=short"],
        cwd=ROOT,
        env={**os.environ, "WHEELHOUSE": str(wheelhouse)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
