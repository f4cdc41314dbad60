"""Unpacks an archive, a conda package or a bare binary, and opens each library in it."""

import os
import re
import sys
from pathlib import Path
from posixpath import basename

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._formats.members import in_asar
from mac_artifact_check._loaders.apps.places import is_installed
from mac_artifact_check._loaders.plan import Usage
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._runtime.apple_tools import ask_apple_tools
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import Kind, Observation, Step, Trial
from mac_artifact_check._runtime.probe import PROBES, probe
from mac_artifact_check._runtime.sandbox import Sandbox
from mac_artifact_check._runtime.unpack import bare_name, unpack

_LIBRARY = re.compile(r"\.(?:dylib|jnilib|so(?:\.\d+)*)$", re.IGNORECASE)
_HEAD_BYTES = 20
# An app's libraries expect its program, and an installer's expect to be in their place.
_NOT_LOADED = "no app or installer was started, and the libraries in them were not loaded"


def try_archive(job: Job, box: Sandbox) -> Trial:
    unpack(job.package, box.work, box.settings.limits, is_one_file=job.is_one_file)
    asked = ask_apple_tools(job.package, job.signed, box)  # before any code can change the copy
    own = _binaries(box)
    for companion in job.companions:
        unpack(companion, box.work, box.settings.limits, is_one_file=job.is_one_file)
    programs = [path for path in own if not _LIBRARY.search(path)]
    box.prepend_path(box.work / "bin", *dict.fromkeys((box.work / p).parent for p in programs))
    observations = []
    for step in _steps(job, own):
        python = [sys.executable, "-I", "-S", str(PROBES / "load.py")]
        seen = probe(box, step, python, "dlopen", str(box.work / step.target)).observation
        observations.append(seen._replace(doubt=_doubt(seen, job, own, has_program=bool(programs))))
    unloaded = (_NOT_LOADED,) * any(each.kind != "disk-image" for each in job.signed)
    return Trial((*observations, *box.test()), "", (*asked.gaps, *unloaded), asked.opinions)


def _binaries(box: Sandbox) -> list[str]:
    found = []
    for folder, _, names in os.walk(box.work):
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink():
                with path.open("rb") as file:
                    if box.host.is_own_binary(file.read(_HEAD_BYTES)):
                        found.append(str(path.relative_to(box.work)))
    return sorted(found)


def _steps(job: Job, binaries: list[str]) -> list[Step]:
    if not job.plan:
        return [Step("dlopen", path, path, main=True) for path in binaries if _LIBRARY.search(path)]
    entries = {entry.file.path: entry for entry in job.plan.entries}
    apps = tuple(f"{each.path}/" for each in job.signed if each.kind == "app")
    steps = []
    for file in job.package.files.values():
        if not file.image or file.image.file_type not in (FileType.DYLIB, FileType.BUNDLE):
            continue
        if file.path.startswith(apps) or in_asar(file.path) or is_installed(file.path, job.package):
            continue
        entry = entries.get(file.path)
        if file.arm64 or (entry and job.plan.usage(entry) is not Usage.FOREIGN):
            target = bare_name(job.package) if job.is_one_file else file.member
            steps.append(Step("dlopen", target, file.name, main=True))
    return steps


def _doubt(
    observation: Observation, job: Job, binaries: list[str], *, has_program: bool
) -> RunDoubt | None:
    if not observation.failure:
        return None
    kind, subject = observation.failure.cause
    if kind is Kind.NO_SYMBOL and "Expected in" not in observation.failure.message:
        return RunDoubt.PLUG_IN
    if kind is not Kind.NO_LIBRARY:
        return None
    given = {companion.claims.project for companion in job.companions}
    absent = [r.name for r in job.package.claims.requirements if r.name not in given]
    if any(not name.startswith("__") for name in absent):
        return RunDoubt.ABSENT_REQUIREMENT
    stem = basename(subject).partition(".")[0]
    if has_program and any(basename(path).partition(".")[0] == stem for path in binaries):
        return RunDoubt.PROGRAM_MAY_FIND_IT
    return None
