"""Sets up the action's own environment. Run as a script, before any dependency is there.

The package is copied in, so nothing is built; pip adds the pinned wheels from outside, so the
environment needs no pip of its own.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_REQUIREMENTS = _PACKAGE / "_action" / "requirements"
_EXTRA_MODULES = {
    "pypi": "pypi_simple",
    "s3": "boto3",
    "runtime": "uv",
    "yaml": "yaml",
    "dmg": "pyfshfs",
    "signing": "cryptography",
}
# The caller's index and certificates are honoured; settings meant for their own installs are not.
_NOT_FOR_US = ("PIP_CONSTRAINT", "PIP_PREFIX", "PIP_ROOT", "PIP_TARGET", "PIP_USER", "GITHUB_TOKEN")


def create(parent: Path) -> Path:
    """Make the environment, or reuse the one from an earlier step. Returns its Python."""
    pins = b"".join(path.read_bytes() for path in sorted(_REQUIREMENTS.glob("*.txt")))
    identity = hashlib.sha256(os.fsencode(sys.executable) + pins).hexdigest()[:12]
    folder = parent / f"mac-artifact-check-env-{identity}"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        venv.create(folder, clear=True, symlinks=True)
        if not _pip_install(python, "base"):
            sys.exit("::error title=mac-artifact-check::pip could not install the dependencies")
        ready.touch()
    copy = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}), _PACKAGE.name)
    shutil.rmtree(copy, ignore_errors=True)  # the earlier step may have used another version
    shutil.copytree(_PACKAGE, copy, ignore=shutil.ignore_patterns("_templates", "__pycache__"))
    shutil.copytree(_PACKAGE.parents[1] / "templates", copy / "_templates")
    return python


def add_extra(name: str) -> None:
    """Install a large dependency, now that the inputs or a file show a need for it."""
    from mac_artifact_check._errors import CheckError

    if not find_spec(_EXTRA_MODULES[name]) and not _pip_install(Path(sys.executable), name):
        raise CheckError(f"pip could not install {_EXTRA_MODULES[name]}; its log says why")
    invalidate_caches()


def _pip_install(python: Path, group: str) -> bool:
    command = [
        *(str(python.resolve()), "-I", "-m", "pip", "--python", str(python), "install", "--quiet"),
        *("--require-hashes", "--no-deps", "--only-binary=:all:", "--no-compile"),
        *("--disable-pip-version-check", "--no-input", "--no-warn-script-location"),
        *("--requirement", str(_REQUIREMENTS / f"{group}.txt")),
    ]
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_FOR_US}
    return subprocess.run(command, env=environment, check=False).returncode == 0


if __name__ == "__main__":
    if sys.platform == "win32":
        sys.exit("::error title=mac-artifact-check::use a Linux or macOS runner")
    created = create(Path(os.environ["RUNNER_TEMP"]))
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"python={created}\n")
