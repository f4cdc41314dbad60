"""The public Python interface. Everything else in the package may change without notice."""

import os
from collections.abc import Mapping, Sequence

from mac_artifact_check._config.options import build_settings
from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Artifact, Finding, NotChecked, Report
from mac_artifact_check._report import render as _render
from mac_artifact_check._report.stored import load_report

__all__ = [
    "Artifact",
    "Finding",
    "NotChecked",
    "Report",
    "UsageError",
    "check",
    "fix",
    "load_report",
    "render",
]

_Spec = str | os.PathLike[str]


def check(*specs: _Spec, **options: _Spec | Sequence[_Spec] | float | None) -> Report:
    """Check the specs, as the `check` command does.

    Options are the command's flags with `_` for `-`, and `with_` for `--with`. A wrong option
    raises UsageError; an input that cannot be read makes the verdict "incomplete".
    """
    from mac_artifact_check._pipeline.check import run

    return run(_as_text(specs), build_settings(_as_flags(options)))


def fix(*specs: _Spec, **options: _Spec | Sequence[_Spec] | float | None) -> Report:
    """Write mended copies of the specs to `out_dir`, as the `fix` command does.

    It takes that command's flags as `check` takes its own. The report is about the files that were
    written, and its `repairs` say what was changed.
    """
    from mac_artifact_check._config.fix_options import FIX_FLAGS, build_fix_settings
    from mac_artifact_check._pipeline.fix.run import mend

    flags = _as_flags(options)
    choices = build_fix_settings({flag: flags.pop(flag, None) for flag in FIX_FLAGS})
    return mend(_as_text(specs), build_settings(flags), choices)


def _as_text(specs: Sequence[_Spec]) -> list[str]:
    if not specs:
        raise UsageError("give at least one file or spec to check")
    return [os.fspath(spec) for spec in specs]


def _as_flags(options: Mapping[str, object]) -> dict[str, object]:
    # Worker processes may import the caller's main module again, so the caller must ask for them.
    return {"jobs": 1} | {name.rstrip("_").replace("_", "-"): v for name, v in options.items()}


def render(report: Report, format: str = "text") -> str:
    """The report as "text", "json", "markdown", "html" or "sarif"."""
    return _render.render(report, format)
