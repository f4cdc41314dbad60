"""Guesses which absent package holds a library that a wheel links and does not ship."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from posixpath import basename

from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._formats.wheel import read_requirements
from mac_artifact_check._loaders.cpython.code import PythonCode

_FILLER = {
    "python",
    "lib",
    "libs",
    "bin",
    "core",
    "cpu",
    "gpu",
    "macos",
    "nightly",
    "binary",
    "path",
}


def _words(name: str) -> frozenset[str]:
    words = (
        re.sub(r"^(?:py|lib)(?=.{3})", "", w) for w in re.split(r"[-_.]", name) if w not in _FILLER
    )
    return frozenset(word for word in words if len(word) >= 3)


def _contractions(name: str) -> set[str]:
    """A short name less some inner letters, as `npy` is for numpy. A long one has too many."""
    inner = name[1:-1] if len(name) <= 6 else ""
    kept = (letters for n in range(len(inner)) for letters in combinations(inner, n + 1))
    return {name[0] + "".join(letters) + name[-1] for letters in kept}


class Providers:
    def __init__(self, wheel: Package, companions: Sequence[Package], code: PythonCode) -> None:
        self._wheel, self._companions, self._code = wheel, companions, code
        self._own_words = _words(wheel.claims.project)

    def absent(self, clues: Sequence[str]) -> tuple[str, ...]:
        """The clues are link paths, or else symbols. The best kind of evidence wins."""
        if all(clue.startswith("_") and "." not in clue for clue in clues):
            return self._not_given(self._symbol_owners(clues))
        text = " ".join(re.sub(r"@\w+|\.dylibs?", "", clue) for clue in clues).lower()
        hinted = [each for each in self._requirements if self._hinted(each, text)]
        if sure := [r for r in hinted if all(word in text for word in _words(r.name))]:
            return self._not_given(sure)
        parts = [each for each in self._requirements if self._is_split_off(each)]
        leaves = [basename(clue) for clue in clues if clue.startswith("@rpath/")]
        undeclared = tuple(dict.fromkeys(self._undeclared(leaves)))
        return self._not_given(parts) or undeclared or self._not_given(hinted)

    def _not_given(self, requirements: Iterable[Requirement]) -> tuple[str, ...]:
        """A companion that was given, and lacks the library, settles the matter."""
        settled = {_words(companion.claims.project) for companion in self._companions}
        names = []
        for requirement in sorted(requirements, key=lambda each: each.optional):
            if (words := _words(requirement.name)) not in settled:  # nor its -cpu or -macos twin
                settled.add(words)
                names.append(requirement.name)
        return tuple(names)

    def _is_split_off(self, requirement: Requirement) -> bool:
        """A part of the same project, in a wheel of its own."""
        pinned = requirement.versions.startswith("==") and not requirement.optional
        family = self._wheel.claims.project.partition("-")[0]
        return pinned and len(family) > 2 and requirement.name.startswith(family)

    def _symbol_owners(self, symbols: Sequence[str]) -> Iterator[Requirement]:
        """A name starts with its project, or in C with a contraction. Later words are chance."""
        firsts = {word[0] for symbol in symbols if (word := re.search(r"[a-z]{3,}", symbol))}
        prefixes = {word[1] for symbol in symbols if (word := re.match(r"_([a-z]{3,})_", symbol))}
        for each in self._requirements:
            if (_words(each.name) - self._own_words) & firsts or _contractions(
                each.name
            ) & prefixes:
                yield each

    @cached_property
    def _requirements(self) -> tuple[Requirement, ...]:
        found = read_requirements(self._wheel)
        return tuple(each for each in found if each.name != self._wheel.claims.project)

    def _hinted(self, requirement: Requirement, text: str) -> bool:
        words = _words(requirement.name)
        matched = {word for word in words if word in text}
        if not matched or matched - self._own_words:
            return bool(matched)
        # The project's own name is no evidence, unless this is the package that it extends,
        # or a part split off from it and pinned to it.
        if words < self._own_words:
            return True
        return requirement.versions.startswith(("==", "~=")) or words == self._own_words

    def _undeclared(self, leaves: list[str]) -> Iterable[str]:
        for leaf in leaves:
            for word in sorted(_words(leaf.partition(".")[0].lower()) - self._installed):
                imported = rb"(?m)^[ \t]*(?:import|from) %b\b" % re.escape(word).encode()
                # A plug-in named after its host may link the host's own extension module.
                extends = word in self._own_words and leaf.startswith("_") and leaf.endswith(".so")
                if extends or self._code.mentions(word, imported):
                    yield word

    @cached_property
    def _installed(self) -> set[str]:
        names = (
            file.name for each in (self._wheel, *self._companions) for file in each.files.values()
        )
        tops = {name.partition("/")[0].partition(".")[0].lower() for name in names}
        return tops | set(sys.stdlib_module_names)
