"""Files, folders and globs on this machine."""

import glob
import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NoReturn

from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.build_folders import working_files
from mac_artifact_check._sources.local_app import app_digest, is_app
from mac_artifact_check._sources.maven_layout import coordinates_of
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile
from mac_artifact_check._text import listing, printable


def resolve(spec: str, settings: Settings) -> Resolution:
    """The files that a path or a glob names, without a build tool's working files."""
    matches = _matches(spec)
    if not matches:
        missing = "no file matches" if re.search(r"[*?[]", spec) else "no such file or folder:"
        hint = "; for a published package, write pkg:pypi/NAME" if spec.isidentifier() else ""
        raise SourceError(f"{missing} {printable(spec)}{hint}")
    sources: dict[Path, SourceFile] = {}
    left_out = _working_files_among(matches) if len(matches) > 1 else []
    for match in [each for each in matches if each not in left_out]:
        for path in _files(match, left_out):
            fetch = partial(_fetch, path, match, settings)
            sources.setdefault(path, SourceFile(path.name, fetch, path=path.as_posix()))
    if not sources:
        raise SourceError(f"no files in {printable(spec)}")
    names = listing([printable(str(path)) for path in left_out])
    notice = f"The build's working files were left out ({names}). To check one, give its path."
    return Resolution(list(sources.values()), [notice] if left_out else [])


def sha256_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as failure:
        _unreadable(failure)


def _matches(spec: str) -> list[Path]:
    if "\0" in spec:
        return []
    # An accent is one character as typed, and two in a name that came from a Mac.
    forms = (spec, *(unicodedata.normalize(form, spec) for form in ("NFC", "NFD")))
    spellings = dict.fromkeys((spec, *map(os.path.expanduser, forms)))
    for spelling in spellings:
        if os.path.lexists(spelling):
            return [Path(spelling)]
    return sorted({path for pattern in spellings for path in _glob(Path(pattern))})


def _glob(pattern: Path) -> list[Path]:
    """The matching paths. Folders that exist are taken as they are spelled, brackets and all."""
    root = next(filter(os.path.isdir, pattern.parents), Path(pattern.anchor))
    rest = str(pattern.relative_to(root))
    return [root / path for path in glob.glob(rest, root_dir=root, recursive=True)]  # noqa: PTH207


def _working_files_among(matches: list[Path]) -> list[Path]:
    """The working files that a glob such as `target/*` took in beside the released ones."""
    work = set()
    for parent in {match.parent for match in matches}:
        _, folders, names = next(os.walk(parent), (parent, [], []))
        work |= {parent / name for name in working_files(folders, names)}
    found = [match for match in matches if match in work]
    return found if found != matches else []


def _files(match: Path, left_out: list[Path]) -> Iterator[Path]:
    """The file itself, or all under a folder but the hidden ones, such as .git and .DS_Store.

    A Mac app is a folder, but counts as one file. A build's working files go to `left_out`.
    """
    if not os.path.isdir(match) or is_app(match):  # noqa: PTH112 (is_dir raises if denied access)
        yield match
        return
    seen = set()
    for folder, folders, names in os.walk(match, onerror=_unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        work = working_files(folders, names)
        left_out += (Path(folder, name) for name in sorted(work))
        folders[:], names[:] = {*folders} - work, {*names} - work
        apps = [name for name in folders if is_app(Path(folder, name))]
        folders[:] = sorted(name for name in {*folders} - {*apps} if not name.startswith("."))
        names += apps
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _fetch(path: Path, root: Path, settings: Settings) -> list[LocalFile]:
    try:
        if is_app(path):
            return [LocalFile(path.absolute(), path.name, app_digest(path, settings.limits))]
        size = path.stat().st_size
    except OSError as failure:
        _unreadable(failure)
    if not path.is_file():  # a pipe or a device may never end
        raise SourceError(f"{printable(str(path))} is not a regular file")
    settings.limits.enforce("file_bytes", size, printable(path.name))
    path = path.absolute()
    project, version, classifier = coordinates_of(path, root.absolute())
    has_modes = not version  # a Maven repository keeps none, so its staging folder's are moot
    return [LocalFile(path, path.name, sha256_of(path), has_modes, project, version, classifier)]


def _unreadable(failure: OSError) -> NoReturn:
    name = printable(str(failure.filename or "a file"))
    raise SourceError(f"cannot read {name}: {failure.strerror}") from None
