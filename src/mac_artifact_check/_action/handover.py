"""Sheds the job's credentials before any of an artifact's code runs.

A child can read the environment that its parent started with, whatever the parent has unset since.
So whatever needs credentials is downloaded first, and then the process replaces itself.
"""

import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

from mac_artifact_check._errors import CheckError
from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.resolution import SourceFile
from mac_artifact_check._sources.specs import previous, resolve

_NEED_CREDENTIALS = ("release:", "artifact:", "s3://")
_CREDENTIALS = ("GITHUB_TOKEN", "GH_", "AWS_", "ACTIONS_", "INPUT_")


@dataclass
class _Handover:
    """The check's specs, with local copies in place of those that need credentials."""

    folder: Path
    specs: list[str] = field(default_factory=list)
    companions: list[str] = field(default_factory=list)
    baseline: str | None = None
    baseline_name: str | None = None
    gaps: list[NotChecked] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def add_baseline(self, specs: list[str], settings: Settings) -> None:
        spec = settings.baseline
        release = next((spec for spec in specs if spec.lower().startswith("release:")), None)
        if spec == "previous" and release:
            try:
                if not (spec := previous(release, settings, "")):
                    self.notices.append(f"there is no release before {release} to compare with")
            except CheckError as failure:
                self.gaps.append(NotChecked(display(release), str(failure), fatal=True))
                return
        if spec:
            self.baseline = next(iter(self.localise(spec, settings)), None)
            self.baseline_name = display(spec) if self.baseline not in (spec, None) else None

    def localise(self, spec: str, settings: Settings) -> list[str]:
        if not spec.lower().startswith(_NEED_CREDENTIALS):
            return [spec]
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            sources, notices = resolve(spec, settings)
        except CheckError as failure:
            self.gaps.append(NotChecked(display(spec), str(failure), fatal=True))
            return []
        self.notices += notices
        for source in sources:
            self._copy(source, folder)
        # As a glob, so that `fix` does not take the folders in it for part of the release.
        return [str(folder / "*" / "*")] if any(folder.iterdir()) else []

    def _copy(self, source: SourceFile, folder: Path) -> None:
        try:
            for file in source.fetch() if source.fetch else ():
                copy = folder / file.sha256 / safe_name(file.name).lstrip(".")
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(file.path, copy)
                copy.chmod(0o755)  # a download has no mode, so it must not be blamed for one
        except CheckError as failure:
            self.gaps.append(NotChecked(source.name, str(failure), fatal=True))


def restart_without_credentials(specs: list[str], settings: Settings, folder: Path) -> NoReturn:
    handover = _Handover(folder)
    for spec in specs:
        handover.specs += handover.localise(spec, settings)
    for spec in settings.companions:
        handover.companions += handover.localise(spec, settings)
    handover.add_baseline(specs, settings)
    record = folder / "handover.pickle"
    record.write_bytes(pickle.dumps(handover))
    token = os.environ.get("GITHUB_TOKEN") or None
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_CREDENTIALS) and value != token
    }
    sys.stdout.flush()
    command = [sys.executable, "-I", "-X", "utf8", "-m", __package__, "check", str(record)]
    os.execve(sys.executable, command, environment)


def resume(
    record: Path, settings: Settings, run: Callable[[list[str], Settings], Report]
) -> Report:
    # We wrote it a moment ago, and nothing from an artifact has run yet.
    handover: _Handover = pickle.loads(record.read_bytes())
    settings = replace(settings, companions=tuple(handover.companions), baseline=handover.baseline)
    report = run(handover.specs, settings) if handover.specs else Report(gate=settings.gate())
    shutil.rmtree(handover.folder, ignore_errors=True)
    return replace(
        report,
        not_checked=(*handover.gaps, *report.not_checked),
        notices=(*handover.notices, *report.notices),
        baseline=handover.baseline_name or report.baseline,
    )
