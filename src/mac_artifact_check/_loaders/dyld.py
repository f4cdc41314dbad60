"""Follows one entry point's links as dyld does, on a Mac with nothing else installed."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from posixpath import basename, dirname
from typing import NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Role
from mac_artifact_check._loaders.search_paths import (
    absent_on,
    candidates,
    on_some_macos,
    outside_versions,
    system_fallback,
)
from mac_artifact_check._loaders.tree import ROOT
from mac_artifact_check._macho.facts import FileType, Link, SignatureState
from mac_artifact_check._macos import libraries
from mac_artifact_check._macos.defects import refusal
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange

_RELATIVE = ("@loader_path", "@executable_path")  # never matched against an install name
_SEARCH_STEPS = 8  # what trying a path, or missing a library, costs beside a link that is settled
_SHOWN = 64  # the most paths tried, or files in a chain, that a finding is given

Provider = File | str | None  # a file in the tree, the system's or host's library, or nothing


class Miss(NamedTuple):
    """A link that leads nowhere."""

    importer: File
    link: Link
    places: tuple[str, ...]  # the rpaths for an @rpath link, or else its own paths
    macos: tuple[MacOSRange, ...]  # empty where the system's copy stands in everywhere
    system_copy: str = ""

    @property
    def tried(self) -> list[str]:
        """The first few paths. Those in the tree start with ROOT."""
        return list(candidates(self.link.name, self.places[:_SHOWN]))


@dataclass(eq=False)
class Load:
    entry: EntryPoint
    images: dict[str, File] = field(default_factory=dict)  # by path, in load order
    parents: dict[str, File] = field(default_factory=dict)
    providers: dict[str, list[Provider]] = field(default_factory=dict)  # one for each link
    misses: list[Miss] = field(default_factory=list)
    refused: dict[str, File] = field(default_factory=dict)  # found, but not arm64 macOS code
    presumed: dict[str, File] = field(default_factory=dict)  # loaded earlier, by link name
    borrowed: set[str] = field(default_factory=set)  # presumed images and what only they link

    @property
    def succeeds(self) -> bool:
        return not self.refused and not any(miss.macos for miss in self.misses)

    @cached_property
    def system_libraries(self) -> set[str]:
        return {p for providers in self.providers.values() for p in providers if isinstance(p, str)}

    def chain(self, file: File) -> tuple[str, ...]:
        """The names from the entry point down to `file`."""
        files = [file]
        while parent := self.parents.get(files[-1].path):
            if len(files) == _SHOWN:
                return (self.entry.file.name, "...", *(each.name for each in reversed(files)))
            files.append(parent)
        return tuple(each.name for each in reversed(files))


def runs_on_mac(file: File) -> bool:
    image = file.arm64
    return image is not None and "macOS" in image.platforms


class Dyld:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._find = cache(plan.tree.find)
        self._first = cache(self._try_each)
        self._settled: dict[tuple[str, tuple[str, ...]], list[Provider]] = {}
        self.passed_over: set[str] = set()  # paths of flawed libraries that a link did without

    def load(self, entry: EntryPoint, *, presume: bool = True) -> Load:
        """With `presume`, count on what the plan says is in the process already."""
        load, start = Load(entry, {entry.file.path: entry.file}), entry.file
        if not runs_on_mac(start):
            load.refused[start.path] = start
        by_name = {start.image.install_name: start} if start.image else {}
        # Each file's links are resolved once, with the rpaths of the first chain to reach it.
        pending: list[tuple[File, tuple[str, ...]]] = [(start, ())]
        while pending:
            file, inherited = pending.pop()
            if file.path in load.providers or not file.image:
                continue
            own = (self._expand(rpath, file, entry) for rpath in file.image.rpaths)
            rpaths = tuple(dict.fromkeys((*own, *inherited)))
            self._plan.spend(2 + (len(file.image.links) + len(rpaths)) // _SEARCH_STEPS)
            load.providers[file.path] = providers = []
            for link, found in zip(file.image.links, self._settle(file, rpaths), strict=True):
                provider: Provider = by_name.get(link.name)
                if not provider or link.name.startswith(_RELATIVE):
                    provider = found or self._resolve(load, file, link, rpaths, presume)
                providers.append(provider)
                if isinstance(provider, File) and provider.path not in load.images:
                    self._map(load, provider, file, link)
                    if provider.image:
                        by_name.setdefault(provider.image.install_name, provider)
            pending += [(each, rpaths) for each in reversed(providers) if isinstance(each, File)]
        return load

    def _settle(self, file: File, rpaths: tuple[str, ...]) -> list[Provider]:
        """What each link finds whatever the entry point is, or None. Loads share the answer."""
        if (found := self._settled.get((file.path, rpaths))) is None:
            assert file.image
            found = self._settled[file.path, rpaths] = []
            for link in file.image.links:
                if libraries.is_system_path(link.name):
                    found.append(None if libraries.status(link.name).absent_on else link.name)
                else:
                    places = self._places(link.name, file, EntryPoint(file, Role.LIBRARY), rpaths)
                    first = self._search(link.name, places)
                    found.append(first if _acceptable(first, file, link) else None)
        return found

    @staticmethod
    def _map(load: Load, file: File, parent: File, link: Link) -> None:
        load.images[file.path], load.parents[file.path] = file, parent
        if parent.path in load.borrowed or load.presumed.get(link.name) is file:
            load.borrowed.add(file.path)
        elif not _linkable(file):
            load.refused[file.path] = file

    def _resolve(
        self, load: Load, file: File, link: Link, rpaths: tuple[str, ...], presume: bool
    ) -> Provider:
        name = link.name
        self._plan.spend(_SEARCH_STEPS)
        if libraries.is_system_path(name):
            return _from_system(
                load, Miss(file, link, (name,), libraries.status(name).absent_on), name
            )
        places = self._places(name, file, load.entry, rpaths)
        found = self._search(name, places)
        if _acceptable(found, file, link):
            return found
        if isinstance(found, File) and _linkable(found):
            self.passed_over.add(found.path)
            return None
        if path := on_some_macos(name, places):
            return _from_system(load, Miss(file, link, places, absent_on(path)), path)
        # A program has no host, but a conda environment supplies whatever looks into it.
        in_environment = self._plan.shares_a_prefix and ROOT in "".join(places)
        hosted = in_environment or load.entry.role is not Role.EXECUTABLE
        if hosted and self._plan.host_provides(name):
            return name
        if presume and (earlier := self._presumed(name, load.entry)):
            load.presumed[name] = earlier
            return earlier
        if link.weak or file.path in load.borrowed:
            return None
        if found:
            return found  # dyld refuses it, which the rules put down to that file
        copy, macos = system_fallback(name, file)
        load.misses.append(Miss(file, link, places, macos, copy))
        return None if macos else copy

    def _search(self, name: str, places: tuple[str, ...]) -> Provider:
        self._plan.spend(1 + len(places) // _SEARCH_STEPS)
        return self._first(name, places)

    def _try_each(self, name: str, places: tuple[str, ...]) -> Provider:
        """The first sound candidate; failing that a flawed one, or else the first that exists."""
        refused: list[File] = []
        if not self._plan.tree.named(basename(name)):
            places = tuple(place for place in places if place.startswith("/"))
        for path in candidates(name, places):
            self._plan.spend(_SEARCH_STEPS)
            file = self._find(path[len(ROOT) + 1 :]) if path.startswith(ROOT) else None
            if file and (not _linkable(file) or _flawed(file)):
                refused.append(file)
            elif file or not absent_on(path):
                self.passed_over.update(each.path for each in refused if _linkable(each))
                return file or path
        return max(refused, key=_linkable, default=None)

    def _presumed(self, name: str, entry: EntryPoint) -> File | None:
        if entry.role is Role.EXECUTABLE:
            return None
        if not name.startswith(_RELATIVE) and (earlier := self._plan.already_loaded(name, entry)):
            return earlier
        # A library that nothing links may be a plug-in, which inherits its program's paths.
        if entry.role is Role.LIBRARY and name.startswith(("@rpath/", "@executable_path/")):
            for program, rpaths in self._programs:
                found = self._search(name, self._places(name, entry.file, program, rpaths))
                if isinstance(found, File) and _linkable(found):
                    return found
        return None

    @cached_property
    def _programs(self) -> list[tuple[EntryPoint, tuple[str, ...]]]:
        programs = {}
        for entry in self._plan.entries:
            if entry.role is Role.EXECUTABLE and (image := entry.file.arm64):
                rpaths = tuple(self._expand(rpath, entry.file, entry) for rpath in image.rpaths)
                programs[dirname(entry.file.path), rpaths] = (entry, rpaths)
        return list(programs.values())

    def _places(
        self, name: str, file: File, entry: EntryPoint, rpaths: tuple[str, ...]
    ) -> tuple[str, ...]:
        if name.startswith("@rpath/"):
            return rpaths
        return (self._expand(name, file, entry), *outside_versions(name, file))

    def _expand(self, path: str, owner: File, entry: EntryPoint) -> str:
        token, slash, rest = path.partition("/")
        if token == "@executable_path" and entry.role is Role.EXECUTABLE:
            owner = entry.file
        elif token != "@loader_path":
            return self._plan.installed_path(path)
        return f"{ROOT}/{dirname(owner.path)}{slash}{rest}"


def _from_system(load: Load, miss: Miss, path: str) -> Provider:
    """The system's library at `path`. The miss is recorded if some macOS lacks it."""
    if miss.macos and not miss.link.weak and miss.importer.path not in load.borrowed:
        load.misses.append(miss)
    return None if miss.macos == EVERY_MACOS else path


def _acceptable(found: Provider, file: File, link: Link) -> bool:
    """Whether the link ends at what was found. A weak link does without a flawed library."""
    if not isinstance(found, File):
        return found is not None
    return _linkable(found) and not (link.weak and _flawed(found) and _can_do_without(file, link))


def _linkable(file: File) -> bool:
    return runs_on_mac(file) and file.image is not None and file.image.file_type is FileType.DYLIB


def _flawed(library: File) -> bool:
    """Whether some macOS refuses it. A stale signature is accepted, and kills the process later."""
    image = library.image
    assert image
    sdk = image.sdk or FIRST_ARM64
    return image.signature.state in (SignatureState.ABSENT, SignatureState.MALFORMED) or any(
        refusal(*defect, sdk, executable=False, linked=True).refused_on for defect in image.defects
    )


def _can_do_without(file: File, link: Link) -> bool:
    assert file.image
    ordinal = file.image.links.index(link) + 1
    return all(symbol.weak for symbol in file.image.imports if symbol.ordinal == ordinal)
