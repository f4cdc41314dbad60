"""Downloads a project's packages, each at most once, and opens them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, as_completed
from contextlib import suppress

from mac_artifact_check._errors import CheckError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import open_file
from mac_artifact_check._formats.package import Origin
from mac_artifact_check._locks.project import Project
from mac_artifact_check._locks.registries import Registries, UnusablePinError
from mac_artifact_check._locks.selection import Choice
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Opened
from mac_artifact_check._sources.purl import UnknownPackageError
from mac_artifact_check._sources.resolution import LocalFile


def is_absent(failure: CheckError | None) -> bool:
    return isinstance(failure, UnknownPackageError) and not isinstance(failure, UnusablePinError)


def gap_for(choice: Choice, failure: CheckError) -> NotChecked:
    """A mirror that lacks a version is no failure: private packages look the same."""
    if isinstance(failure, UnusablePinError):
        return NotChecked(choice.id, str(failure))
    if isinstance(failure, UnknownPackageError):
        return NotChecked(choice.id, "The configured registry does not have it.")
    return NotChecked(choice.id, str(failure), fatal=True)


class Shelf:
    def __init__(
        self, project: Project, registries: Registries, context: Context, threads: Executor
    ) -> None:
        self._installed, self._registries = project.installed, registries
        self._context, self._threads = context, threads
        self._downloads: dict[str, Future[LocalFile | None]] = {}
        self._opened: dict[str, Opened] = {}
        self.failures: dict[str, NotChecked] = {}  # by artifact id
        self.absent: set[str] = set()  # the ids of the files that the registry does not have

    def arrivals(self, choices: Iterable[Choice]) -> Iterator[tuple[Choice, Opened]]:
        """Each package as its download ends, while the others go on. One that fails is left out."""
        pending = {self._download(choice): choice for choice in choices}
        for download in as_completed(pending):
            if opened := self._open(choice := pending[download]):
                yield choice, opened

    def take(self, choices: Iterable[Choice]) -> list[Opened]:
        """As `arrivals`, but all at once and in an order that does not depend on the network."""
        return sorted((opened for _, opened in self.arrivals(choices)), key=lambda each: each.id)

    def put_away(self, choice: Choice) -> None:
        """Free a package's memory. It is opened again if another one turns out to need it."""
        self._opened.pop(choice.id, None)

    def _download(self, choice: Choice) -> Future[LocalFile | None]:
        if choice.id not in self._downloads:
            self._downloads[choice.id] = self._threads.submit(self._fetch, choice)
        return self._downloads[choice.id]

    def _fetch(self, choice: Choice) -> LocalFile | None:
        if not choice.file or choice.pin in self._installed:
            return None
        file = self._registries.fetch(choice.pin, choice.file)
        if choice.pin.registry == "pypi":
            # Workers read a wheel's members, so opening several at once keeps every core busy.
            with suppress(CheckError):  # `_open` meets the failure again, and records it
                self._unpack(choice, file)
        return file

    def _open(self, choice: Choice) -> Opened | None:
        if choice.id in self._opened or choice.id in self.failures:
            return self._opened.get(choice.id)
        gaps: list[NotChecked] = []
        with contained(choice.id, gaps):
            try:
                file = self._download(choice).result()
            except CheckError as failure:
                gaps.append(gap_for(choice, failure))
                if is_absent(failure):
                    self.absent.add(choice.id)
            else:
                self._unpack(choice, file)
        if gaps:
            self.failures[choice.id] = gaps[0]
        return self._opened.get(choice.id)

    def _unpack(self, choice: Choice, file: LocalFile | None) -> None:
        if file:
            origin = Origin(
                file.path, file.name, file.has_modes, file.project, file.version, file.classifier
            )
            package = open_file(origin, self._context)
            self._opened[choice.id] = Opened(choice.id, file.sha256, package, "")
        elif choice.pin in self._installed:
            self._opened[choice.id] = Opened(choice.id, None, self._installed[choice.pin], "")
