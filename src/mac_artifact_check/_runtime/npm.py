"""Installs an npm tarball and requires it."""

import json
import re
from pathlib import Path
from typing import Any

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import (
    CannotRunError,
    Kind,
    Observation,
    OutageError,
    Step,
    Trial,
)
from mac_artifact_check._runtime.probe import PROBES, probe
from mac_artifact_check._runtime.sandbox import Sandbox

_OUTAGE = re.compile(
    r"\bcode (?:E(?:401|403|429|5\d\d|CONN|NOTFOUND|AI_AGAIN|NET|HOST|.*TIME))|timed out"
)
_QUIETLY = ("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall")


def try_npm(job: Job, box: Sandbox) -> Trial:
    name = _install(job, box)
    folder = box.work / "node_modules" / name
    manifest = json.loads((folder / "package.json").read_bytes())
    box.prepend_path(box.work / "node_modules/.bin")
    observations: list[Observation] = []
    program = ""
    for step, target in _steps(job, name, folder, manifest):
        if any(target.endswith(image) for seen in observations for image in seen.loaded):
            continue
        probed = probe(box, step, ["node", PROBES / "load.cjs"], step.action, target)
        addon = probed.culprit.removeprefix(f"{folder}/")
        program = probed.program
        observations.append(
            probed.observation._replace(
                culprit=Step("dlopen", box.shorten(addon), _name(job.package, addon))
                if addon
                else None,
                doubt=_doubt(probed.observation, manifest, folder),
            )
        )
    return Trial((*observations, *box.test()), program)


def _install(job: Job, box: Sandbox) -> str:
    """Install the tarball in the working folder, and return the name that it has there."""
    project = box.work / "package.json"
    project.write_text('{"private": true}')
    tarball = box.stage(job.package, "tarballs")
    required = {requirement.name for requirement in job.package.claims.requirements}
    beside = [*job.companions, *(p for p in job.siblings if p.claims.project in required)]
    # Scripts would run the package's code with the registry's credentials, or build afresh what
    # ought to be prebuilt.
    variables = {"npm_config_ignore_scripts": "true", "npm_config_cache": str(box.cache / "npm")}
    if box.settings.npm_url:
        variables["npm_config_registry"] = box.settings.npm_url
    command = ["npm", "install", *_QUIETLY]
    error = box.install(
        [*command, tarball, *(box.stage(other, "tarballs") for other in beside)],
        inherit=("NPM_CONFIG_*", "NODE_AUTH_TOKEN", "NPM_TOKEN"),
        variables=variables,
    )
    if error:
        kind = OutageError if _OUTAGE.search(error) else CannotRunError
        raise kind(f"it could not be installed: {re.sub('npm (error|ERR!) ', '', error)}")
    installed: dict[str, str] = json.loads(project.read_bytes()).get("dependencies", {})
    for name, source in installed.items():
        if source.endswith(f"/{tarball.name}"):
            return name
    raise CannotRunError("npm did not install it")


def _steps(job: Job, name: str, folder: Path, manifest: dict[str, Any]) -> list[tuple[Step, str]]:
    """The package's entry point, if it has one, then the addons that it may open later."""
    exports = manifest.get("exports")
    only_subpaths = isinstance(exports, dict) and all(key.startswith("./") for key in exports)
    has_entry = not only_subpaths and (
        exports or manifest.get("main") or any(folder.glob("index.*js"))
    )
    steps = [(Step("require", name, main=True), name)] if has_entry else []
    for entry in job.plan.entries if job.plan else ():
        if entry.role is Role.MODULE:
            inside = entry.file.member.partition("/")[2]
            steps.append((Step("dlopen", inside, entry.file.name), str(folder / inside)))
    return steps


def _name(package: Package, inside: str) -> str:
    return next(
        (f.name for f in package.files.values() if f.member.partition("/")[2] == inside), ""
    )


def _table(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := manifest.get(key), dict) else {}


def _doubt(observation: Observation, manifest: dict[str, Any], folder: Path) -> RunDoubt | None:
    if not observation.failure:
        return None
    kind, subject = observation.failure.cause
    scripts = _table(manifest, "scripts")
    builds = (
        any(script in scripts for script in _INSTALL_SCRIPTS) or (folder / "binding.gyp").exists()
    )
    if builds and kind in (Kind.NO_MODULE, Kind.NO_LIBRARY, Kind.OTHER):
        return RunDoubt.SCRIPT_NOT_RUN
    exited_by_itself = (status := observation.failure.status) is not None and status >= 0
    if kind is Kind.OTHER and manifest.get("bin") and exited_by_itself:
        return RunDoubt.IS_A_PROGRAM
    if kind is Kind.OTHER and not observation.step.main:
        return RunDoubt.NOT_USED_ALONE
    if kind is Kind.NO_MODULE and subject in _table(manifest, "peerDependenciesMeta"):
        return RunDoubt.OPTIONAL_PEER
    return None
