"""Specs to opened packages. Later downloads go on while earlier files are read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mac_artifact_check._errors import CheckError, SourceError, UsageError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import described_by_name, open_file
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._model import NotChecked
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.offer import LocalFile, Offer
from mac_artifact_check._sources.specs import display, resolve

_DOWNLOADS = 4


class Opened(NamedTuple):
    id: str
    sha256: str | None
    package: Package
    spec: str
    readable: bool = True


@dataclass
class Intake:
    files: list[Opened] = field(default_factory=list)
    failures: list[NotChecked] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def take_in(specs: Sequence[str], settings: Settings, context: Context) -> Intake:
    """An input that fails is recorded, and never costs the others their report."""
    intake, offers = Intake(), []
    for spec in dict.fromkeys(specs):
        try:
            resolution = resolve(spec, settings)
        except UsageError:
            raise
        except CheckError as error:
            intake.failures.append(NotChecked(display(spec), str(error), fatal=True))
            continue
        intake.notices += resolution.notices
        offers += [(spec, offer) for offer in resolution.offers]
    hashes: dict[str, str | None] = {}
    for (spec, offer), fetch in zip(offers, _started([o for _, o in offers], context), strict=True):
        try:
            files = fetch()
        except CheckError as error:
            intake.failures.append(NotChecked(offer.name, str(error), fatal=True))
            intake.files.append(_unreadable(offer.name, offer.name, offer.sha256, spec))
            continue
        if not offer.fetch and offer.name not in hashes:
            hashes[offer.name] = offer.sha256
            intake.files.append(Opened(offer.name, offer.sha256, _listed(offer), spec))
        for file in files:
            if artifact := _identify(file, hashes):
                _open(intake, artifact, file, spec, context)
    return intake


def _started(offers: list[Offer], context: Context) -> Iterator[Callable[[], Sequence[LocalFile]]]:
    fetches = [offer.fetch or tuple for offer in offers]
    if sum(offer.fetch is not None for offer in offers) < 2:
        yield from fetches
        return
    from concurrent.futures import ThreadPoolExecutor

    context.workers.start()
    threads = ThreadPoolExecutor(_DOWNLOADS)
    try:
        yield from [future.result for future in map(threads.submit, fetches)]
    finally:
        threads.shutdown(cancel_futures=True)


def _identify(file: LocalFile, hashes: dict[str, str | None]) -> str | None:
    """The file's artifact id, or None if the same file has been seen."""
    for artifact in (file.name, f"{file.name}#{file.sha256[:8]}"):
        if artifact not in hashes:
            hashes[artifact] = file.sha256
            return artifact
        if hashes[artifact] == file.sha256:
            break
    return None


def _open(intake: Intake, artifact: str, file: LocalFile, spec: str, context: Context) -> None:
    origin = Origin(
        file.path, file.name, file.has_modes, file.project, file.version, file.classifier
    )
    try:
        try:
            context.limits.enforce("file_bytes", file.path.stat().st_size, "the file")
            package = open_file(origin, context)
        except OSError as error:
            raise SourceError(f"it cannot be read: {error.strerror or error}") from None
    except CheckError as error:
        intake.failures.append(NotChecked(artifact, str(error), fatal=True))
        intake.files.append(_unreadable(artifact, file.name, file.sha256, spec))
    else:
        intake.files.append(Opened(artifact, file.sha256, package, spec))


def _unreadable(artifact: str, name: str, sha256: str | None, spec: str) -> Opened:
    return Opened(artifact, sha256, replace(described_by_name(name), skip_reason=""), spec, False)


def _listed(offer: Offer) -> Package:
    package = described_by_name(offer.name)
    claims = package.claims._replace(
        project=offer.project or package.claims.project,
        version=offer.version or package.claims.version,
        targets=package.claims.targets if offer.targets is None else offer.targets,
    )
    return replace(package, format=offer.format or package.format, claims=claims)
