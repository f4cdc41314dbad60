"""Fetches and opens what the specs name. Later downloads go on while earlier files are read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mac_artifact_check._errors import CheckError
from mac_artifact_check._formats.bundle import carried
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import described_by_name, open_file
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.same_names import ids_by_path
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.exclusion import Exclusion
from mac_artifact_check._sources.local import sha256_of
from mac_artifact_check._sources.resolution import LocalFile, SourceFile
from mac_artifact_check._sources.specs import resolve

_DOWNLOADS = 4


class Opened(NamedTuple):
    id: str
    sha256: str | None
    package: Package
    spec: str
    readable: bool = True
    carrier: str = ""  # the zip of packages that it came out of, if any
    fetch_later: Callable[[], Sequence[LocalFile]] | None = None  # for a file known by name only


@dataclass
class Intake:
    files: list[Opened] = field(default_factory=list)
    fetched: list[tuple[str, LocalFile]] = field(default_factory=list)  # by spec, repeats included
    unfetched: list[NotChecked] = field(default_factory=list)
    unopened: list[NotChecked] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)

    @property
    def failures(self) -> list[NotChecked]:
        return self.unfetched + self.unopened

    @property
    def judged(self) -> list[Opened]:
        return [file for file in self.files if file.readable and not file.package.skip_reason]


def take_in(specs: Sequence[str], settings: Settings, context: Context) -> Intake:
    """Fetch and open the specs. One that fails is recorded, and the others are still opened."""
    intake, sources, exclusion = Intake(), [], Exclusion(settings.exclude)
    for spec in dict.fromkeys(specs):
        with contained(display(spec), intake.unfetched):
            resolution = resolve(spec, settings)
            intake.notices += resolution.notices
            sources += [
                (spec, source)
                for source in resolution.files
                if exclusion.keeps(source.path or source.name)
            ]
    hashes: dict[str, str | None] = {}
    places: dict[str, str] = {}
    for (spec, source), fetch in zip(
        sources, _started([each for _, each in sources], context), strict=True
    ):
        files = None
        with contained(source.name, intake.unfetched):
            files = fetch()
        if source.name not in hashes and (files is None or not source.fetch):
            hashes[source.name] = source.sha256
            package = _listed(source) if files is not None else _unread(source.name)
            listed = Opened(source.name, source.sha256, package, spec, files is not None)
            intake.files.append(listed._replace(fetch_later=source.fetch_later))
        for file in files or ():
            # A workflow artifact's files have names of their own, known only now.
            if exclusion.keeps(file.name):
                intake.fetched.append((spec, file))
                for opened in _open_all(file, spec, hashes, exclusion, context, intake.unopened):
                    intake.files.append(opened)
                    places[opened.id] = _place(opened, source)
    ids = ids_by_path(places)
    intake.files = [file._replace(id=ids.get(file.id, file.id)) for file in intake.files]
    intake.unopened = [
        g._replace(artifact=ids.get(g.artifact, g.artifact)) for g in intake.unopened
    ]
    intake.notices += exclusion.notices()
    intake.excluded = exclusion.left_out
    return intake


def _place(opened: Opened, source: SourceFile) -> str:
    """Where its owner would look for the file: its path, or under what it came out of."""
    name, folder = opened.package.origin.name, opened.package.origin.folder
    if folder:
        return f"{source.name}/{folder}/{name}"
    if source.name != name:
        return f"{source.path or source.name}/{name}"
    return source.path or f"{display(opened.spec).rstrip('/')}/{name}"


def _open_all(
    outer: LocalFile,
    spec: str,
    hashes: dict[str, str | None],
    exclusion: Exclusion,
    context: Context,
    failures: list[NotChecked],
) -> Iterator[Opened]:
    """The file itself, and the packages in it if it only carries them."""
    together = context.counting()  # the limits are on a zip and its packages taken together
    inner = _carried(outer, together)
    if inner and (artifact := _identify(outer, hashes)):
        yield Opened(artifact, outer.sha256, _wrapper(outer), spec)
    for file in inner or [outer]:
        if exclusion.keeps(file.name) and (artifact := _identify(file, hashes)):
            package, readable = _open(artifact, file, together if inner else context, failures)
            opened = Opened(artifact, file.sha256, package, spec, readable)
            yield opened._replace(carrier=outer.name) if inner else opened


def _started(
    sources: list[SourceFile], context: Context
) -> Iterator[Callable[[], Sequence[LocalFile]]]:
    fetches = [source.fetch or tuple for source in sources]
    if sum(source.fetch is not None for source in sources) < 2:
        yield from fetches
        return
    from multiprocessing.pool import ThreadPool

    context.workers.start()
    # Unlike an executor's, these threads are not waited for, so Ctrl-C ends a download at once.
    with ThreadPool(_DOWNLOADS) as threads:
        yield from [threads.apply_async(fetch).get for fetch in fetches]


def _carried(file: LocalFile, context: Context) -> list[LocalFile]:
    """The files in a Maven Central bundle or a zip of packages."""
    try:
        origins = carried(Origin(file.path, file.name), context)
    except (CheckError, OSError):
        return []  # opening it reports the cause
    return [LocalFile(o.path, o.name, sha256_of(o.path), has_modes=False) for o in origins]


def _wrapper(file: LocalFile) -> Package:
    """The entry for a zip of packages itself, whose sha256 a draft release is matched by."""
    reason = "its contents are checked one by one"
    return Package(origin=Origin(file.path, file.name), format="other", skip_reason=reason)


def _identify(file: LocalFile, hashes: dict[str, str | None]) -> str | None:
    """The file's artifact id, or None if the same file has been seen."""
    for artifact in (file.name, f"{file.name}#{file.sha256[:8]}"):
        if artifact not in hashes:
            hashes[artifact] = file.sha256
            return artifact
        if hashes[artifact] == file.sha256:
            break
    return None


def _open(
    artifact: str, file: LocalFile, context: Context, failures: list[NotChecked]
) -> tuple[Package, bool]:
    origin = Origin(
        file.path,
        file.name,
        file.has_modes,
        file.project,
        file.version,
        file.classifier,
        file.folder,
    )
    with contained(artifact, failures):
        return open_file(origin, context), True
    return _unread(file.name), False


def _unread(name: str) -> Package:
    return replace(described_by_name(name), skip_reason="")


def _listed(source: SourceFile) -> Package:
    package = described_by_name(source.name)
    claims = package.claims._replace(
        project=source.project or package.claims.project,
        version=source.version or package.claims.version,
        targets=package.claims.targets if source.targets is None else source.targets,
    )
    return replace(package, format=source.format or package.format, claims=claims)
