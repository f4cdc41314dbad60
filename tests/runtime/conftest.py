import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

import pytest

from tests.support.tools import need, unavailable

SOURCES = Path(__file__).parents[1] / "fixtures" / "runtime"


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Compiles a fixture for this machine. `answer` says where its one function comes from."""
    if sys.platform != "linux":
        pytest.skip("these fixtures are built for Linux")
    compiler, headers = need("cc"), Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").exists():
        unavailable("Python's headers are not installed")
    tree = tmp_path_factory.mktemp("build-tree")
    subprocess.run(
        [compiler, "-shared", "-fPIC", "-o", tree / "libanswer.so", SOURCES / "answer.c"],
        check=True,
    )
    origins = {
        "built-in": [SOURCES / "answer.c"],
        "missing": [f"-L{tree}", "-lanswer"],
        "beside": [f"-L{tree}", "-lanswer", "-Wl,-rpath,$ORIGIN"],
        "build-tree": [f"-L{tree}", "-lanswer", f"-Wl,-rpath,{tree}"],
        "undefined": [],
    }

    @cache
    def build(source, *defines, answer="built-in"):
        if source == "answer.c":
            return (tree / "libanswer.so").read_bytes()
        flags = [*([] if source == "tool.c" else ["-shared"]), *(f"-D{name}" for name in defines)]
        command = [compiler, "-fPIC", f"-I{headers}", *flags, SOURCES / source, *origins[answer]]
        subprocess.run([*command, "-o", tree / "out"], check=True)
        return (tree / "out").read_bytes()

    return build


@pytest.fixture(scope="session")
def demo_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    subprocess.run([need("javac"), "-d", folder, SOURCES / "Demo.java"], check=True)
    return (folder / "demo" / "Demo.class").read_bytes()
