"""Completes a requirements file with uv, which builds nothing and sees no address from the file."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from mac_artifact_check._errors import SourceError
from mac_artifact_check._extras import need_extra
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import Install
from mac_artifact_check._locks.readers import requirements
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._sources.cache import resolver_folder
from mac_artifact_check._sources.uv_index import index_variables
from mac_artifact_check._text import printable

_TIMEOUT_SECONDS = 180
_INHERITED = (
    *("PATH", "HOME", "SYSTEMROOT", "NETRC", "SSL_*", "*_PROXY", "*_proxy"),
    *("UV_HTTP_*", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS"),
)


class UnresolvedError(SourceError):
    """uv found no set of wheels that satisfies the file. The message is uv's reason."""


def resolved(lock: LockText, own: Install, audience: Audience) -> Install:
    """The file's own lines at the versions that uv picks, with everything that they need."""
    file, python = requirements.parse(lock, audience), own.python
    assert python
    wanted, constraints = (
        _plain(requirements.applying(lines, python, audience))
        for lines in (file.lines, file.constraints)
    )
    output = LockText(lock.path, _compile(wanted, constraints, python, audience))
    lines = {line.name: line for line in requirements.parse(output, audience).lines}
    needs, _ = requirements.graph_of(lines)
    listed = {pin.name: pin for pin in own.pins}
    direct = [name for name, pin in listed.items() if pin.brought_in_by[:1] in ((), (name,))]
    # `pip freeze` lists everything, so there a package that another one needs is not direct.
    needed = {each for names in needs.values() for each in names}
    frozen = listed.keys() >= lines.keys()
    reached = reach_by_name(needs, [name for name in direct if not (frozen and name in needed)])
    pins = []
    for name, line in lines.items():
        names = reached.get(name, ())
        pin = listed.get(name) or replace(listed[names[0]], name=name, digests=())
        version = next(iter(line.requirement.specifier)).version
        pins.append(replace(pin, version=version, brought_in_by=names, needs=tuple(needs[name])))
    return own._replace(pins=pins)


def _plain(lines: list[requirements.RequirementLine]) -> str:
    return "".join(
        f"{line.name}[{','.join(line.requirement.extras)}]{line.requirement.specifier}\n"
        for line in lines
    ).replace("[]", "")


def _compile(wanted: str, constraints: str, python: Python, audience: Audience) -> str:
    if python != Python(python.minor):
        raise UnresolvedError(f"it cannot resolve for {python} without that interpreter")
    need_extra("runtime")
    from uv import find_uv_bin

    settings = audience.settings
    environment = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in _INHERITED)
    }
    environment |= index_variables(settings) | {"MACOSX_DEPLOYMENT_TARGET": str(audience.macos)}
    command = [
        *(find_uv_bin(), "pip", "compile", "wanted.txt", "--constraints=constraints.txt"),
        *("--no-build", "--no-config", "--no-sources", "--no-python-downloads", "--no-header"),
        *("--python-platform=aarch64-apple-darwin", f"--python-version=3.{python.minor}.99"),
        *(f"--python={sys.executable}", "--color=never", "--no-progress"),
        f"--cache-dir={resolver_folder(settings)}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wanted.txt").write_text(wanted, encoding="utf-8")
        Path(folder, "constraints.txt").write_text(constraints, encoding="utf-8")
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
            raise UnresolvedError(f"it took more than {_TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        raise UnresolvedError(_reason(done.stderr))
    return done.stdout


def _reason(stderr: str) -> str:
    """uv's explanation on one line, without the addresses, which can hold credentials."""
    text = " ".join(re.sub(r"(?m)^warning:.*|[×│╰─▶├]", "", stderr).partition("hint:")[0].split())
    text = re.sub(r"\w+://[^\s`)]+", "the index", text[max(text.find("Because"), 0) :])
    return printable(text[:400].rstrip("."))
