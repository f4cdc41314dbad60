"""Finds the source of a spec. A source is imported when used, so local files load no client."""

import os
import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.resolution import Resolution

_MODULES = {
    "pkg:pypi/": "pypi",
    "pkg:maven/": "maven",
    "pkg:npm/": "npm",
    "pkg:conda/": "conda",
    "https://": "url",
    "http://": "url",
    "s3://": "s3",
    "release:": "release",
    "artifact:": "artifact",
}
_REGISTRIES = {"wheel": "pypi", "jar": "maven", "npm": "npm", "conda": "conda"}


class _SpecSource(Protocol):
    def resolve(self, spec: str, settings: Settings) -> Resolution: ...


class Prefetched(NamedTuple):
    """What `resolve` and `previous` gave for some specs in an earlier process."""

    files: dict[str, Callable[[], Resolution]]
    previous: dict[str, Callable[[], str | None]]


# The action sets this once it has given up the credentials that those specs need.
prefetched = Prefetched({}, {})


def resolve(spec: str, settings: Settings) -> Resolution:
    """The files that a spec stands for. Raises SourceError where there are none."""
    if known := prefetched.files.get(spec):
        return known()
    kind, spec = _identify(spec)
    return cast(_SpecSource, import_module(f"{__package__}.{kind}")).resolve(spec, settings)


def previous(spec: str, settings: Settings, version: str) -> str | None:
    """The release before this one at the same source. `version` serves a spec that names none."""
    if known := prefetched.previous.get(spec):
        return known()
    kind, spec = _identify(spec)
    if kind != "release" and kind not in _REGISTRIES.values():
        return None
    source = import_module(f"{__package__}.{kind}")
    arguments = (spec, settings) if kind == "release" else (spec, settings, version)
    return cast(str | None, source.previous(*arguments))


def published_before(
    format: str, project: str, version: str, classifier: str, settings: Settings
) -> str | None:
    """The published release before a local build; None too for a project never published."""
    if format not in _REGISTRIES or not (project and version):
        return None
    from mac_artifact_check._sources.purl import UnknownPackageError, spec_of

    if spec := spec_of(_REGISTRIES[format], project, version, classifier):
        try:
            return previous(spec, settings, version)
        except UnknownPackageError:
            pass
    return None


def _identify(spec: str) -> tuple[str, str]:
    """The source's module, and the spec with its scheme in lower case and no blanks around it."""
    if os.path.lexists(spec):
        return "local", spec
    spec = spec.strip().removeprefix("\ufeff")
    if not spec:
        raise SourceError("an input is empty: name a file, folder, glob, address or package")
    for prefix, kind in _MODULES.items():
        if spec.lower().startswith(prefix):
            return kind, prefix + spec[len(prefix) :]
    if re.match(r"pkg:|[\w+.-]+://", spec, re.I):
        known = ", ".join(prefix for prefix in _MODULES if prefix != "http://")
        raise SourceError(f"{display(spec)} is not supported; give a path, or start with {known}")
    return "local", spec
