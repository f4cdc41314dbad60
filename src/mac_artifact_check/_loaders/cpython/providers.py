"""Guesses which absent package holds a library that a wheel links and does not ship."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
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


def _words(name: str) -> set[str]:
    words = (
        re.sub(r"^(?:py|lib)(?=.{3})", "", w) for w in re.split(r"[-_.]", name) if w not in _FILLER
    )
    return {word for word in words if len(word) >= 3}


class Providers:
    def __init__(self, wheel: Package, companions: Sequence[Package], code: PythonCode) -> None:
        self._wheel, self._companions, self._code = wheel, companions, code
        self._own_words = _words(wheel.claims.project)

    def absent(self, clues: Sequence[str]) -> tuple[str, ...]:
        """A companion that was given, and lacks the library, settles the matter."""
        text = " ".join(re.sub(r"@\w+|\.dylibs?", "", clue) for clue in clues).lower()
        given = {companion.claims.project for companion in self._companions}
        hinted = {r.name: r for r in self._requirements if self._hinted(r, text)}
        if hinted:
            needed = [name for name, each in hinted.items() if not each.optional] or list(hinted)
            served = [_words(name) for name in given]
            return tuple(name for name in needed if _words(name) not in served)
        leaves = [basename(clue) for clue in clues if clue.startswith("@rpath/")]
        return tuple(dict.fromkeys(self._undeclared(leaves)))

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
                imported = rb"(?m)^\s*(?:import|from) %b\b" % re.escape(word).encode()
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
