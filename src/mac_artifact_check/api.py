"""The public Python interface. Everything else in the package may change without notice."""

import os
from collections.abc import Sequence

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

    if not specs:
        raise UsageError("give at least one file or spec to check")
    # Worker processes may import the caller's main module again, so the caller must ask for them.
    flags = {"jobs": 1} | {name.rstrip("_").replace("_", "-"): v for name, v in options.items()}
    return run([os.fspath(spec) for spec in specs], build_settings(flags))


def render(report: Report, format: str = "text") -> str:
    """The report as "text", "json", "markdown", "html" or "sarif"."""
    return _render.render(report, format)
