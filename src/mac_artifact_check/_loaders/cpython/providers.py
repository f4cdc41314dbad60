"""Finds the evidence that a requirement holds a library or a symbol that a wheel lacks."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, combinations
from posixpath import basename

from mac_artifact_check._doubts.links import LinkDoubt, SymbolDoubt
from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.package import File, Package, Requirement
from mac_artifact_check._formats.wheel_needs import read_requirements
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.results import Reach
from mac_artifact_check._loaders.cpython.sources import installs
from mac_artifact_check._loaders.plan import Suppliers
from mac_artifact_check._platforms import without_platform

_FILLER = {"python", "lib", "libs", "bin", "core", "cpu", "gpu", "nightly", "binary", "path"}
# Assertions leave their header's path in a binary, as in site-packages/torch/include/c10/.
_HEADER_FOLDER = re.compile(rb"/site-packages/(\w++)/include/(\w++)/")
_MOST_IMPORTERS = 8


def _namespace(symbol: str) -> str:
    """Returns the outermost namespace of a mangled C++ name, or "" if it has none."""
    match = re.match(r"__Z(?:T[VIS])?NK?(\d{1,3})", symbol)
    return symbol[match.end() :][: int(match[1])] if match else ""


@cache
def _words(name: str) -> frozenset[str]:
    """The whole words of a project's name or of a path, without a leading `py` or `lib`."""
    text = without_platform(re.sub(r"@\w+|\.(?:dylibs?|so|framework)\b", "", name)).lower()
    words = (word for word in re.split(r"[\W_]", text) if word not in _FILLER)
    bare = (re.sub(r"^(?:lib(?=.{3}))?(?:py(?=.{3}))?", "", word) for word in words)
    return frozenset(word for word in bare if len(word) >= 3 and not word.isdigit())


def _contractions(name: str) -> set[str]:
    """A short name less some inner letters, as `npy` is for numpy. A long one has too many."""
    inner = name[1:-1] if len(name) <= 6 else ""
    kept = (letters for n in range(len(inner)) for letters in combinations(inner, n + 1))
    return {name[0] + "".join(letters) + name[-1] for letters in kept}


class Providers:
    def __init__(self, wheel: Package, companions: Sequence[Package], code: PythonCode) -> None:
        self._wheel, self._companions, self._code = wheel, companions, code
        self._own_words = _words(wheel.claims.project)
        self._named_by = cache(self._find_named)
        self._leaned_on = cache(self._find_leaned_on)
        self._loaded_first = cache(self._find_loaded_first)

    def of_link(self, link: str, importer: File) -> Suppliers | None:
        """Only the link's own words say where it comes from. Other evidence leaves that open."""
        names, by_rpath = self._named_by(link), link.startswith("@rpath/")
        if names and by_rpath and all(self._is_mere_namesake(each, importer) for each in names):
            return None
        if names or not by_rpath:
            return Suppliers(LinkDoubt.NOT_GIVEN, names) if names else None
        assert importer.image
        links = (each.name for each in importer.image.links)
        paths = tuple(path for path in (*importer.image.rpaths, *links) if path.startswith("@"))
        names = self._leaned_on(paths) or self._loaded_first(importer)
        return Suppliers(LinkDoubt.LEANS_ON_ANOTHER, names) if names else None

    def _is_mere_namesake(self, name: str, importer: File) -> bool:
        """Says whether a requirement only shares the wheel's name, and cannot serve this file.

        With no rpath, a library is found only if it is loaded already.
        """
        assert importer.image
        if _words(name) != self._own_words or importer.image.rpaths:
            return False
        is_surely_imported = self._code.reach(importer, is_module=True) is Reach.START
        return is_surely_imported and name not in self.loaded_before(importer)

    def of_symbols(self, symbols: Sequence[str], importers: Sequence[File]) -> Suppliers | None:
        """A name starts with its project, or in C with a contraction. Later words are chance."""
        firsts = {word[0] for symbol in symbols if (word := re.search(r"[a-z]{3,}", symbol))}
        prefixes = {word[1] for symbol in symbols if (word := re.match(r"_([a-z]{3,})_", symbol))}
        names = self._not_given(
            each
            for each in self._requirements
            if (_words(each.name) - self._own_words) & firsts
            or (_contractions(each.name) & prefixes and self._is_imported(each))
        )
        if not names and self._requirements:
            loaded = (self._loaded_for(symbols, file) for file in importers[:_MOST_IMPORTERS])
            names = self._not_given(chain.from_iterable(loaded))
        return Suppliers(SymbolDoubt.NOT_GIVEN, names) if names else None

    def _loaded_for(self, symbols: Sequence[str], file: File) -> list[Requirement]:
        """Returns the requirements that the code loads first, and that may define these symbols.

        A pin says too little here, since a library left out of the link looks the same. Better
        evidence is that the file was compiled with the package's headers for their C++ namespace.
        """
        imported = self._installing(self._code.packages.imported_before(file))
        found = self._installing(self._loaded_for_libraries(file))
        if imported and (namespaces := set(map(_namespace, symbols)) - {""}):
            with suppress(LimitError):
                headers = _HEADER_FOLDER.findall(self._wheel.read(file.path))
                owners = {top.decode() for top, inner in headers if inner.decode() in namespaces}
                found += [each for each in self._installing(owners) if each in imported]
        return found

    def _loaded_for_libraries(self, file: File) -> list[str]:
        packages = self._code.packages
        return [*packages.opened_before(file), *packages.only_imported_before(file)]

    def _find_named(self, path: str) -> tuple[str, ...]:
        words = _words(path)
        named = [each for each in self._requirements if self._is_named(each, words)]
        in_full = [each for each in named if _words(each.name) <= words]
        leaves = [basename(path)] if path.startswith("@rpath/") else []
        if in_full:
            return self._not_given(in_full)
        return tuple(self._undeclared(leaves)) or self._not_given(named)

    def _find_leaned_on(self, paths: Sequence[str]) -> tuple[str, ...]:
        """The packages that a file's rpaths lead into, or that its other links name."""
        others = (path for path in paths if basename(path).lower() not in self._own_leaves)
        return tuple(dict.fromkeys(name for path in others for name in self._named_by(path)))

    def _find_loaded_first(self, file: File) -> tuple[str, ...]:
        """Returns the requirements that the code loads for their libraries, before this file.

        Code does that where it opens a library in their folders, never uses what it imports, or is
        tied to one version of it. Merely using a package excuses nothing.
        """
        if not self._requirements:
            return ()
        imported = self._code.packages.imported_before(file)
        pinned = [each for each in self._installing(imported) if each.versions.startswith("==")]
        return self._not_given([*self._installing(self._loaded_for_libraries(file)), *pinned])

    def loaded_before(self, file: File) -> tuple[str, ...]:
        """Returns every requirement that is loaded before this file, the likeliest first."""
        imported = self._code.packages.imported_before(file) if self._requirements else []
        others = self._not_given(self._installing(imported))
        return tuple(dict.fromkeys((*self._loaded_first(file), *others)))

    def _installing(self, packages: Collection[str]) -> list[Requirement]:
        return [each for name in packages for each in self._requirements if installs(each, name)]

    def _is_imported(self, requirement: Requirement) -> bool:
        return requirement in self._installing(self._code.packages.imported)

    def _not_given(self, requirements: Iterable[Requirement]) -> tuple[str, ...]:
        """A companion that was given, and lacks the library, settles the matter."""
        settled = {_words(companion.claims.project) for companion in self._companions}
        names = []
        for requirement in sorted(requirements, key=lambda each: each.optional):
            if (words := _words(requirement.name)) not in settled:  # nor its -cpu or -macos twin
                settled.add(words)
                names.append(requirement.name)
        return tuple(names)

    @cached_property
    def _requirements(self) -> tuple[Requirement, ...]:
        found = read_requirements(self._wheel)
        return tuple(each for each in found if each.name != self._wheel.claims.project)

    def _is_named(self, requirement: Requirement, words: frozenset[str]) -> bool:
        theirs = _words(requirement.name)
        matched = theirs & words
        if not matched or matched - self._own_words:
            return bool(matched)
        # The project's own name is no evidence, unless this is the package that it extends,
        # or a part split off from it and pinned to it.
        return theirs <= self._own_words or requirement.versions.startswith(("==", "~="))

    def _undeclared(self, leaves: list[str]) -> Iterator[str]:
        for leaf in leaves:
            for word in sorted(_words(leaf.partition(".")[0]) - self._installed):
                # A plug-in named after its host may link the host's own extension module.
                extends = word in self._own_words and leaf.startswith("_") and leaf.endswith(".so")
                if extends or word in self._code.packages.imported:
                    yield word

    @cached_property
    def _own_leaves(self) -> set[str]:
        return {basename(path).lower() for path in self._wheel.files}

    @cached_property
    def _installed(self) -> set[str]:
        names = (
            file.name for each in (self._wheel, *self._companions) for file in each.files.values()
        )
        tops = {name.partition("/")[0].partition(".")[0].lower() for name in names}
        return tops | set(sys.stdlib_module_names)
