"""A fresh environment with one wheel in it, made by uv."""

import platform
import re
import sys
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.metadata import parse_email
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename
from uv import find_uv_bin

from mac_artifact_check._formats.package import Package
from mac_artifact_check._runtime.observation import CannotRunError, OutageError, Step
from mac_artifact_check._runtime.probe import PROBES, Probed, probe
from mac_artifact_check._runtime.sandbox import Sandbox
from mac_artifact_check._sources.uv_index import index_variables

_UV_SETTINGS = (
    *("UV_PYTHON_DOWNLOADS", "UV_PYTHON_INSTALL_*", "UV_PYTHON_PREFERENCE", "PYENV_*"),
    *("UV_*INDEX*", "UV_HTTP_*", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_OFFLINE", "UV_*CONFIG*"),
)
_OUTAGE = re.compile(
    r"Failed to (?:fetch|download)|error sending request|could not be queried|timed out"
    r"|40[13] (?:Unauthorized|Forbidden)|network was disabled"
)
_OLDEST_MINOR, _NEWEST_MINOR = 8, 30


def install(
    package: Package, beside: Sequence[Package], others: Sequence[Package], box: Sandbox
) -> Probed:
    """Install the wheel and those `beside` it; its requirements may also be among `others`.

    Returns a survey of the environment's Python, taken while it was still empty.
    """
    venv = box.root / "venv"
    request = python_request(package, box)
    _uv(
        box, f"Python {request} is not available", "venv", "--no-project", "--python", request, venv
    )
    box.environment["VIRTUAL_ENV"] = str(venv)
    box.prepend_path(venv / "bin")
    survey = probe(box, Step("survey", ""), python(box), "survey")
    if not survey.journal["abiflags"]:
        raise OutageError(f"Python {request} did not start in time")

    usable = _usable(beside, package, survey, box.host.wheel_platforms())
    wheels = [box.stage(wheel, "wheels") for wheel in (package, *usable)]
    for other in others:
        box.stage(other, "wheels")
    pip = ["pip"] if re.search(r"\bpip3?\b", box.settings.test_command or "") else []
    # One call, with nothing built or compiled: once a .pth file is in place, starting this Python
    # runs the package's code, and uv may hold the index's credentials.
    options = ["--only-binary=:all:", "--no-compile-bytecode", "--link-mode=copy"]
    options += [f"--python={venv}", f"--find-links={box.root / 'wheels'}"]
    _uv(box, "it could not be installed", "pip", "install", *options, *wheels, *pip)
    return survey


def python(box: Sandbox) -> list[str | Path]:
    return [box.root / "venv/bin/python", "-I", "-X", "faulthandler", PROBES / "load.py"]


def _uv(box: Sandbox, trouble: str, *arguments: str | Path) -> None:
    command = [find_uv_bin(), "--quiet", "--color=never", f"--cache-dir={box.cache / 'uv'}"]
    error = box.install(
        [*command, *arguments], inherit=_UV_SETTINGS, variables=index_variables(box.settings)
    )
    if error:
        kind = OutageError if _OUTAGE.search(error) else CannotRunError
        raise kind(f"{trouble}: {error.removeprefix('error: ')}")


def python_request(package: Package, box: Sandbox) -> str:
    """The interpreter that the wheel's tag and Requires-Python need, as uv is asked for it."""
    tags = _tags(package)
    allowed = _requires_python(package)
    implementation = "pypy" if all(tag.interpreter.startswith("pp") for tag in tags) else "cpython"
    minors = [
        minor
        for minor in range(_OLDEST_MINOR, _NEWEST_MINOR + 1)
        if any(_suits(tag, minor) for tag in tags)
        and any(allowed.contains(f"3.{minor}.{patch}") for patch in (0, 99))
    ]
    if not minors:
        raise CannotRunError(f"it needs a Python older than 3.{_OLDEST_MINOR}")
    variant = "t" if all(re.fullmatch(r"cp\d+t", tag.abi) for tag in tags) else ""
    this = (sys.implementation.name, sys.abiflags)
    if this == (implementation, variant) and sys.version_info.minor in minors:
        if allowed.contains(platform.python_version(), prereleases=True):
            return sys.executable
    if minors[-1] == _NEWEST_MINOR:
        return f"{implementation}>=3.{minors[0]}"
    native = "-macos-aarch64" if box.host.apple_silicon else ""
    return f"{implementation}-3.{minors[-1]}{variant}{native}"


def _suits(tag: Tag, minor: int) -> bool:
    if not (match := re.fullmatch(r"(py|cp|pp)3(\d*)", tag.interpreter)):
        return False
    wanted = int(match[2] or 0)
    return minor >= wanted if match[1] == "py" or tag.abi == "abi3" else minor == wanted


def _tags(package: Package) -> frozenset[Tag]:
    return parse_wheel_filename(package.origin.name)[3]


def _requires_python(package: Package) -> SpecifierSet:
    with zipfile.ZipFile(package.origin.path) as wheel:
        for name in wheel.namelist():
            if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                with wheel.open(name) as file:
                    fields = parse_email(file.read(1 << 20))[0]
                try:
                    return SpecifierSet(fields.get("requires_python", ""))
                except InvalidSpecifier:  # which installers overlook too
                    break
    return SpecifierSet()


def _usable(
    companions: Sequence[Package], package: Package, survey: Probed, platforms: list[str]
) -> Iterable[Package]:
    """For each other project, its best wheel for this Python."""
    version = 3, int(survey.program.split(".")[1])
    short = f"3{version[1]}"
    supported = list(compatible_tags(version, platforms=platforms))
    if survey.program.startswith("Python"):
        abi = f"cp{short}{survey.journal['abiflags'][0]}"
        supported = [
            *cpython_tags(version, [abi], platforms),
            *compatible_tags(version, f"cp{short}", platforms),
        ]
    rank = {tag: place for place, tag in enumerate([*_tags(package), *supported])}
    best: dict[str, Package] = {}
    usable = [wheel for wheel in companions if not _tags(wheel).isdisjoint(rank)]
    for wheel in sorted(usable, key=lambda w: min(rank[tag] for tag in _tags(w) if tag in rank)):
        best.setdefault(parse_wheel_filename(wheel.origin.name)[0], wheel)
    best.pop(parse_wheel_filename(package.origin.name)[0], None)
    return best.values()
