"""`artifact:NAME-GLOB`: the files that this workflow run has uploaded."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from posixpath import dirname

from mac_artifact_check._clients.github import Json, Repository
from mac_artifact_check._clients.github_event import building_run_id
from mac_artifact_check._clients.http import CHUNK_BYTES
from mac_artifact_check._errors import SourceError, UnreadableError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import Download, safe_name
from mac_artifact_check._sources.download import Stream, store
from mac_artifact_check._sources.github_download import download_item
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile
from mac_artifact_check._text import printable

_ZIP_TYPES = ("application/zip", "application/x-zip-compressed", "application/zip-compressed")
_EXPANSION_COUNTS_FROM = 64 << 20


def resolve(spec: str, settings: Settings) -> Resolution:
    pattern = spec.removeprefix("artifact:").strip() or "*"
    if not (run := building_run_id()).isdecimal():
        raise SourceError(f"{printable(spec)} needs a workflow run: GITHUB_RUN_ID is not set")
    repository = Repository()
    listed = repository.pages(f"/actions/runs/{run}/artifacts", under="artifacts")
    # A job that is run again uploads under the same name, and the highest id is the newest.
    newest = {item["name"]: item for item in sorted(listed, key=lambda item: item["id"])}
    sources = [
        SourceFile(name, partial(_fetch, repository, item, settings))
        for name, item in sorted(newest.items())
        if name == pattern or fnmatchcase(name, pattern)
    ]
    if not sources:
        names = ", ".join(sorted(newest)[:10]) + (", ..." if len(newest) > 10 else "")
        found = f"no artifact of run {run} matches {pattern}; it has {names or 'none'}"
        raise SourceError(printable(found))
    return Resolution(sources)


def _fetch(repository: Repository, artifact: Json, settings: Settings) -> list[LocalFile]:
    name = artifact["name"]
    subject = f"the workflow artifact {printable(name)}"
    if artifact["expired"]:
        raise SourceError(f"{subject} has expired; run the job that built it again")
    path = f"/actions/artifacts/{artifact['id']}/zip"
    saved = download_item(repository, path, artifact, settings, accept="*/*")
    if not _is_wrapper(saved, name):
        return [LocalFile(saved.path, safe_name(saved.served_name or name), saved.sha256, False)]
    try:
        return _unwrap(saved, name, subject, settings)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as failure:
        raise UnreadableError(f"cannot unzip {subject}: {printable(str(failure))}") from None


def _is_wrapper(saved: Download, name: str) -> bool:
    """Whether GitHub zipped the upload. Wheels and jars are zips too, so the server must say."""
    named_zip = saved.final_url.endswith(".zip") or saved.served_name.endswith(".zip")
    return saved.served_name != name and (named_zip or saved.content_type in _ZIP_TYPES)


def _unwrap(wrapper: Download, artifact: str, subject: str, settings: Settings) -> list[LocalFile]:
    """Store each member in the cache. One at the top counts as in a folder named `artifact`."""
    limits = settings.limits
    with wrapper.path.open("rb") as file:  # listing millions of members only to refuse them is slow
        end_record = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    limits.enforce("members", end_record[4] if end_record else 0, subject)
    with zipfile.ZipFile(wrapper.path) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        if not members:
            raise SourceError(f"{subject} holds no files")
        unpacked = sum(member.file_size for member in members)  # zipfile stops at the stated size
        limits.enforce("members", len(members), subject)
        limits.enforce("unpacked_bytes", unpacked, subject)
        if unpacked > _EXPANSION_COUNTS_FROM:
            limits.enforce("expansion", unpacked // wrapper.path.stat().st_size, subject)
        files = []
        for index, member in enumerate(members):
            name = safe_name(member.filename)
            stream = partial(_open_member, archive, member)
            saved = store(stream, name, settings, key=f"member {index} of {wrapper.sha256}")
            folder = safe_name(dirname(member.filename) or artifact)
            files.append(LocalFile(saved.path, name, saved.sha256, has_modes=False, folder=folder))
        return files


@contextmanager
def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[Stream]:
    # GitHub writes no other kind, and zipfile expands the others without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{member.filename} is neither stored nor deflated")
    with archive.open(member) as file:
        yield Stream(iter(partial(file.read, CHUNK_BYTES), b""), member.file_size)
