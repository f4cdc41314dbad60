"""Says what an Apple Silicon Mac gets for a requirement, given the files that its project has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag, parse_tag
from packaging.version import Version

from mac_artifact_check._macos.python import Python, mac_platforms
from mac_artifact_check._sources.wheel_choice import tags_of
from mac_artifact_check._versions import ERAS, MacOS

_SOURCE_SUFFIXES = (".tar.gz", ".zip", ".tar.bz2", ".tar.xz", ".tgz", ".tar")
_SOME_PLATFORM = "some"


class ListedFile(NamedTuple):
    """A file as an index page or a lock file lists it."""

    name: str
    version: Version
    requires_python: str | None = None
    yanked: bool = False


class Supply(Enum):
    WHEEL = auto()  # a wheel fits, and no platform has one of a newer version
    OLDER_WHEEL = auto()  # only an older version has one, and lock tools choose the newest
    NEWER_MACOS = auto()  # there is a wheel, but only for a newer macOS
    COMPILES = auto()  # other platforms get a wheel, and a Mac gets the source
    SOURCE_ONLY = auto()  # every platform gets the source
    NOTHING = auto()  # other platforms get a wheel, and a Mac gets no file at all
    UNKNOWN = auto()  # no platform gets a file, which is also how an incomplete mirror looks


class Availability(NamedTuple):
    supply: Supply
    version: Version | None = None  # of `file`, or else the newest that is allowed
    file: str = ""  # the wheel or source archive that it comes down to
    newest: Version | None = None  # the newest version that is allowed and has any file
    platforms: tuple[str, ...] = ()  # the platform tags of the newest wheels for this Python
    needs_macos: MacOS | None = None  # for NEWER_MACOS, the oldest that has a wheel
    has_source: bool = False  # whether a Mac that gets no wheel has something to compile


def availability(
    files: Iterable[ListedFile], versions: SpecifierSet, python: Python, macos: MacOS
) -> Availability:
    """What this Python on this macOS can install among the versions that are allowed."""
    allowed = allowed_files(files, versions)
    # The newest version nearly always settles it, and a project may have thousands of files.
    latest = list(takewhile(lambda file: file.version == allowed[-1].version, reversed(allowed)))
    found = _among(latest, python, macos)
    return found if found.supply is Supply.WHEEL else _among(allowed, python, macos)


def _among(files: Sequence[ListedFile], python: Python, macos: MacOS) -> Availability:
    usable = [file for file in files if python.meets(file.requires_python)]
    wheels = [file for file in usable if _platforms(file.name, python)]
    sources = [file for file in usable if file.name.lower().endswith(_SOURCE_SUFFIXES)]
    if not (wheels or sources):
        return Availability(Supply.UNKNOWN)
    newest = max(file.version for file in (*wheels, *sources))
    latest_wheels = [file for file in wheels if file.version == wheels[-1].version]
    platforms = sorted({each for file in latest_wheels for each in _platforms(file.name, python)})
    found = Availability(Supply.NOTHING, newest, "", newest, tuple(platforms), None, bool(sources))

    def settled(supply: Supply, file: ListedFile) -> Availability:
        return found._replace(supply=supply, version=file.version, file=file.name)

    if wheel := best_wheel(wheels, python, macos):
        is_behind = wheel.version < wheels[-1].version
        return settled(Supply.OLDER_WHEEL if is_behind else Supply.WHEEL, wheel)
    for later in (era.first for era in ERAS if era.first.major > macos.major):
        if wheel := best_wheel(wheels, python, later):
            return settled(Supply.NEWER_MACOS, wheel)._replace(needs_macos=later)
    if sources:
        return settled(Supply.COMPILES if wheels else Supply.SOURCE_ONLY, sources[-1])
    return found


def allowed_files(files: Iterable[ListedFile], versions: SpecifierSet) -> list[ListedFile]:
    """The files that pip considers for this range, oldest first.

    It takes a yanked file only for an exact pin, and a prerelease only when the range names one
    or holds nothing else.
    """
    pinned = any(each.operator in ("==", "===") and "*" not in each.version for each in versions)
    releases = defaultdict(list)
    for file in files:
        if pinned or not file.yanked:
            releases[file.version].append(file)
    in_range = sorted(each for each in releases if versions.contains(each, prereleases=True))
    finals = [version for version in in_range if not version.is_prerelease]
    allowed = finals if finals and not versions.prereleases else in_range
    return [file for version in allowed for file in releases[version]]


def best_wheel(files: Sequence[ListedFile], python: Python, macos: MacOS) -> ListedFile | None:
    """The wheel that pip prefers on Apple Silicon: the newest version, then the closest tag."""
    ranks = python.tags(mac_platforms(macos))
    fitting = [
        (file.version, -ranks[tag], file.name, file)
        for file in files
        for tag in _tags(file.name)
        if tag in ranks and python.meets(file.requires_python)
    ]
    return max(fitting, key=lambda each: each[:3])[-1] if fitting else None


def _platforms(name: str, python: Python) -> list[str]:
    """The platforms on which this Python installs a wheel."""
    accepted = python.tags((_SOME_PLATFORM,))
    return [
        tag.platform
        for tag in _tags(name)
        if Tag(tag.interpreter, tag.abi, _SOME_PLATFORM) in accepted
    ]


def _tags(name: str) -> frozenset[Tag]:
    return _parsed_tags("-".join(tags_of(name)))


@lru_cache(maxsize=4096)
def _parsed_tags(text: str) -> frozenset[Tag]:
    """Empty for a file that is not a wheel, or whose tags no installer could read."""
    try:
        return frozenset() if text == "--" else parse_tag(text)
    except ValueError:
        return frozenset()
