"""Completes a requirements file with uv, which builds nothing and sees no address from the file."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from mac_artifact_check._errors import SourceError
from mac_artifact_check._extras import need_extra
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import Install, Pin
from mac_artifact_check._locks.project import Project
from mac_artifact_check._locks.readers import requirements
from mac_artifact_check._locks.selection import Choice, Selection
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import Supply
from mac_artifact_check._sources.cache import resolver_folder
from mac_artifact_check._sources.uv_index import index_variables
from mac_artifact_check._text import printable

_TIMEOUT_SECONDS = 180
_INHERITED = (
    *("PATH", "HOME", "SYSTEMROOT", "NETRC", "SSL_*", "*_PROXY", "*_proxy"),
    *("UV_HTTP_*", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS"),
)


class _UnresolvedError(SourceError):
    """uv found no set of wheels that satisfies the file. The message is uv's reason."""


def completed(own: Selection, settings: Settings) -> Project:
    """Return the project with everything that the file's own lines need in turn.

    Without `--python`, that is for the first of the best served Pythons that uv can resolve for.
    If there is none, the project keeps its own lines and gives uv's reason.
    """
    project = own.project
    installs, reasons = {install.python: install for install in project.installs}, []
    for python in own.choices if settings.python else own.best_served():
        try:
            installs[python] = _resolved(installs[python], own.choices[python], settings)
        except _UnresolvedError as failure:
            reasons.append(f"for {python}: {failure}")
        else:
            if not settings.python:
                return project._replace(installs=[installs[python]])
    return project._replace(installs=[*installs.values()], unresolved="".join(reasons[:1]))


def _resolved(own: Install, choices: Sequence[Choice], settings: Settings) -> Install:
    """Return the lines at the versions that uv picks, with everything that they need.

    One line without a wheel would make uv give up on all of them, so such lines are kept from it.
    """
    withheld = [
        choice.pin
        for choice in choices
        if not (choice.supply and choice.supply.supply in (Supply.WHEEL, Supply.OLDER_WHEEL))
    ]
    own = own._replace(unresolved=[pin.name for pin in withheld])
    if len(withheld) == len(own.pins):
        return own
    assert own.python
    files = {
        "wanted.txt": (f"{pin.name}[{','.join(pin.extras)}]{pin.allowed}" for pin in own.pins),
        "constraints.txt": own.constraints,
        "overrides.txt": (f"{name}; sys_platform == 'none'" for name in own.unresolved),
    }
    output = _compile(files, own.python, settings)
    return own._replace(pins=[*_pins_in(output, own.pins), *withheld])


def _pins_in(output: str, own: Sequence[Pin]) -> Iterable[Pin]:
    """uv's pins. One that the file does not list gets the line of what brings it in."""
    parsed = requirements.parse(LockText(Path(), output), lambda _: None)
    lines = {line.name: line for line in parsed.lines}
    needs, _ = requirements.graph_of(lines)
    listed = {pin.name: pin for pin in own}
    direct = [name for name, pin in listed.items() if pin.brought_in_by[:1] in ((), (name,))]
    if listed.keys() >= lines.keys():
        # `pip freeze` lists everything, so there a package that another one needs is not direct.
        needed = {each for names in needs.values() for each in names}
        direct = [name for name in direct if name not in needed]
    from_direct, from_any = reach_by_name(needs, direct), reach_by_name(needs, listed)
    for name, line in lines.items():
        names = from_direct.get(name) or from_any[name]
        pin = listed.get(name) or replace(listed[names[0]], name=name, digests=())
        version = next(iter(line.requirement.specifier)).version
        names = names if name in from_direct else pin.brought_in_by
        yield replace(pin, version=version, brought_in_by=names, needs=tuple(needs[name]))


def _compile(files: Mapping[str, Iterable[str]], python: Python, settings: Settings) -> str:
    if python != Python(python.minor):
        raise _UnresolvedError(f"it cannot resolve for {python} without that interpreter")
    need_extra("runtime")
    from uv import find_uv_bin

    environment = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in _INHERITED)
    }
    environment |= index_variables(settings)
    environment["MACOSX_DEPLOYMENT_TARGET"] = str(settings.gate().first)
    command = [
        *(find_uv_bin(), "pip", "compile", "wanted.txt"),
        *("--constraints=constraints.txt", "--overrides=overrides.txt"),
        *("--no-build", "--no-config", "--no-sources", "--no-python-downloads", "--no-header"),
        *("--python-platform=aarch64-apple-darwin", f"--python-version=3.{python.minor}.99"),
        *(f"--python={sys.executable}", "--color=never", "--no-progress"),
        f"--cache-dir={resolver_folder(settings)}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in files.items():
            Path(folder, name).write_text("\n".join(lines), encoding="utf-8")
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=environment,
                capture_output=True,
                encoding="utf-8",
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise _UnresolvedError(f"it took more than {_TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        raise _UnresolvedError(_reason(done.stderr))
    return done.stdout


def _reason(stderr: str) -> str:
    """uv's explanation on one line, without the addresses, which can hold credentials."""
    text = " ".join(re.sub(r"(?m)^warning:.*|[×│╰─▶├]", "", stderr).partition("hint:")[0].split())
    text = re.sub(r"\w+://[^\s`)]+", "the index", text[max(text.find("Because"), 0) :])
    return printable(text[:400].rstrip("."))
