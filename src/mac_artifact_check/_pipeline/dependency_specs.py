"""From a requirement to the specs of the oldest and the newest package that it allows."""

import re

from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._formats.wheel_tags import runtimes
from mac_artifact_check._rules.requirements import conda_range
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.purl import spec_of
from mac_artifact_check._sources.specs import previous

_NPM_RANGE = re.compile(r"(\^|~|>=|=?)\s*v?((\d{1,9})\.(\d{1,9})\.\d+(?:-[\w.-]+)?)")
_CONDA_RANGE = re.compile(r">=(\d[\w.]*)(?:,<(\d[\w.]*))?|(?:==)?(\d[\w.]*\w)")
_NO_LIMIT = "999999999.0.0"


class NoSpecError(Exception):
    """No download stands for the requirement. That leaves a gap, and is no failure."""


def ends_of(requirement: Requirement, user: Package, settings: Settings) -> list[str]:
    """One spec where a single version is allowed, and otherwise two."""
    name, versions, _ = requirement
    if user.format == "wheel":
        from mac_artifact_check._sources.pypi import oldest_and_newest

        python = max(runtimes(user.claims.targets))
        if ends := oldest_and_newest(name, versions, python, settings):
            return ends
        raise NoSpecError(f"no version that is allowed has an Apple Silicon wheel for {python}")
    lowest, limit = (_npm_bounds if user.format == "npm" else _conda_bounds)(versions)
    if not (lowest and (oldest := spec_of(user.format, name, lowest, ""))):
        raise NoSpecError("only an exact version or a plain range can be fetched")
    beyond = limit and spec_of(user.format, name, limit, "")
    newest = previous(beyond, settings, "") if beyond else None
    return list(dict.fromkeys(filter(None, (oldest, newest))))


def _npm_bounds(versions: str) -> tuple[str, str]:
    """The lowest version that is allowed, and the first above it that is not."""
    if not (match := _NPM_RANGE.fullmatch(versions.strip())):
        return "", ""
    operator, lowest, major, minor = match.groups()
    next_minor = f"{major}.{int(minor) + 1}.0"
    caret = f"{int(major) + 1}.0.0" if int(major) else next_minor if int(minor) else ""
    return lowest, {"^": caret, "~": next_minor, ">=": _NO_LIMIT}.get(operator, "")


def _conda_bounds(versions: str) -> tuple[str, str]:
    if not (match := _CONDA_RANGE.fullmatch(conda_range(versions))):
        return "", ""
    lowest, limit, exact = match.groups()
    # `<2.0a0` is how a recipe says "below 2, and none of its prereleases".
    return (exact, "") if exact else (lowest, (limit or _NO_LIMIT).removesuffix("a0"))
