"""Builds the settings of `fix` from options, for the command line, the API and the action."""

from collections.abc import Mapping

from mac_artifact_check._config import values
from mac_artifact_check._config.options import Option, read_flags
from mac_artifact_check._errors import UsageError
from mac_artifact_check._pipeline.fix.settings import FixSettings

# These are not config keys: a pull request can change that file, and they give consent.
FIX_FLAGS = {
    "out-dir": Option(values.path),
    "library": Option(lambda value: tuple(map(values.path, values.texts(value))), "libraries"),
    "raise-min-macos": Option(values.boolean),
    "drop-signature": Option(values.boolean),
    "dry-run": Option(values.boolean),
}


def build_fix_settings(options: Mapping[str, object]) -> FixSettings:
    """The settings from `options`, which are given as they are to `build_settings`."""
    given = read_flags(options, FIX_FLAGS)
    if "out_dir" not in given and not given.get("dry_run"):
        raise UsageError("say where to write the mended files with --out-dir, or pass --dry-run")
    return FixSettings(**given)
