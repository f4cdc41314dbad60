"""Tries one package in a blank environment, in the way of its format."""

import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._runtime.host import RuntimeHost
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import CannotRunError, OutageError, Trial
from mac_artifact_check._runtime.sandbox import Sandbox
from mac_artifact_check._runtime.unpack import ZstdError
from mac_artifact_check._settings import Settings

# Another platform's package is opened here for the first time.
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    ZstdError,
)


def run_trial(
    try_out: Callable[[Job, Sandbox], Trial],
    job: Job,
    host: RuntimeHost,
    settings: Settings,
    cache: Path,
) -> Trial:
    """What happened when the package was tried. Raises CannotRunError if no code was started."""
    with tempfile.TemporaryDirectory(prefix="mac", ignore_cleanup_errors=True) as root:
        box = Sandbox(Path(root), cache, host, settings)
        try:
            trial = try_out(job, box)
        except (*_DAMAGE, UnreadableError) as failure:
            raise OutageError(box.shorten(f"it could not be opened: {failure}")) from None
    if not (trial.observations or trial.opinions):
        nothing = "it has no library to load; to start its programs, pass a `--test-command`"
        raise CannotRunError("; ".join(trial.gaps) or nothing)
    return trial
