"""Reads the index page of each of a wheel's requirements, to see whether a Mac can install it."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from packaging.specifiers import SpecifierSet

from mac_artifact_check._errors import SourceError
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.package import Package
from mac_artifact_check._formats.wheel_needs import Need, needs_on_mac, supported_pythons
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._platforms import names_other_platform
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.requirements.supply import shortfall, supply_fault
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.availability import ListedFile, Supply, availability
from mac_artifact_check._sources.purl import UnknownPackageError
from mac_artifact_check._sources.pypi_index import listed_files

MOST_PAGES = 200  # for one wheel
_THREADS = 8
# Extras for the project's own developers, and for hardware that no Mac has.
_NOT_FOR_MAC_USERS = re.compile(
    r"(?:^|[-_.])(?:dev(?:el\w*)?|test\w*|docs?|documentation|lint\w*|quality|typing|mypy|ci"
    r"|bench\w*|build|release|(?:cu\d|cuda|rocm|oneapi)\w*|[gtx]pu|nvidia|tensorrt)(?:$|[-_.])"
)


class IndexPages:
    """Each page is read once, however many wheels require the project."""

    def __init__(self, settings: Settings, given: Sequence[Package]) -> None:
        self._settings, self._given = settings, given
        self._pages: dict[str, list[ListedFile] | SourceError] = {}

    def judge(self, inspection: Inspection) -> Iterator[Fault[Any] | Gap]:
        """Raises SourceError, after yielding the rest, if a page could not be read."""
        wheel, macos = inspection.package, inspection.gate.first
        supported = supported_pythons(wheel)
        named = [python for python in supported if f"3.{python.minor}" in self._settings.python]
        pythons = named or supported
        needs = [need for need in needs_on_mac(wheel, pythons, macos) if self._is_wanted(need)]
        needs.sort(key=lambda need: bool(need.extra))
        names = list(dict.fromkeys(need.name for need in needs if not need.by_address))
        read = self._read(names[:MOST_PAGES])
        answered: dict[str, bool] = {}
        reported = set()  # an extra need not repeat what holds for every user
        for need in needs:
            if not (need.by_address or need.name in read):
                continue
            files = [] if need.by_address else read[need.name]
            found = {
                python: availability(files, SpecifierSet(versions), python, macos)
                for python, versions in need.ranges.items()
            }
            is_known = any(each.supply is not Supply.UNKNOWN for each in found.values())
            answered[need.name] = is_known or answered.get(need.name, False)
            short = shortfall(need, found, pythons, named=bool(named))
            if short and (need.name, "", short.found.supply) not in reported:
                reported.add((need.name, need.extra, short.found.supply))
                yield supply_fault(inspection, short)
        if unknown := tuple(name for name in answered if not answered[name]):
            yield Gap(Unchecked.NOT_AT_INDEX, packages=unknown)
        if names[MOST_PAGES:]:
            yield Gap(Unchecked.TOO_MANY_PAGES, packages=tuple(names[MOST_PAGES:]))
        for name in names[:MOST_PAGES]:
            if isinstance(failure := self._pages[name], SourceError):
                raise SourceError(f"cannot look up the requirement {name}: {failure}")

    def _is_wanted(self, need: Need) -> bool:
        """A file that was given meets a requirement first: it may not be published yet."""
        if _NOT_FOR_MAC_USERS.search(need.extra) or names_other_platform(need.extra):
            return False
        return not any(
            package.claims.project == need.name
            and SpecifierSet(versions).contains(package.claims.version, prereleases=True)
            for package in self._given
            for versions in need.ranges.values()
        )

    def _read(self, names: Sequence[str]) -> dict[str, list[ListedFile]]:
        """The files of each project whose page could be read."""
        new = [name for name in names if name not in self._pages]
        with ThreadPoolExecutor(_THREADS) as threads:
            self._pages.update(zip(new, threads.map(self._page, new), strict=True))
        return {name: page for name in names if isinstance(page := self._pages[name], list)}

    def _page(self, name: str) -> list[ListedFile] | SourceError:
        try:
            return listed_files(name, self._settings)
        except UnknownPackageError:
            return []
        except SourceError as failure:
            return failure
