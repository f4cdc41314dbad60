"""Compares the native code in one artifact with that of its predecessors."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import dirname
from typing import Any

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._model import Artifact
from mac_artifact_check._rules.releases.products import library_of
from mac_artifact_check._text import listing, without_versions
from mac_artifact_check._versions import FIRST_ARM64, MacOS, MacOSRange

Natives = Mapping[str, File]
Regression = Fault[Explanation]


def regression(cause: tuple[str, ...], words: Explanation, **fields: Any) -> Regression:
    return Fault("regression", cause, words, **fields)


class CodeComparison:
    def __init__(self, artifact: Artifact, before: Natives, after: Natives) -> None:
        self._artifact, self._after = artifact, after
        self._had, self._has = _for_mac(before), _for_mac(after)
        self._known = set(map(library_of, self._had))

    def raised_minimum(self, claimed: MacOS) -> Iterator[Regression]:
        """A fault if the artifact states a later minimum macOS, or else if its libraries need one.

        A library that the baseline did not have raises nothing.
        """
        was, now = claimed, claim(self._artifact)
        paths: tuple[str, ...] = ()
        if now <= was:
            built = {n: _minos(f) for n, f in self._has.items() if library_of(n) in self._known}
            was = max([was, *map(_minos, self._had.values())])
            now = max(built.values(), default=was)
            paths = tuple(name for name in built if built[name] > was)
        if now <= was:
            return
        dropped, verb = MacOSRange(was, now.previous()), "is built for" if paths else "installs on"
        words = Explanation(
            f"the minimum macOS that it {verb} has risen from {was} to {now}",
            f"Build with `MACOSX_DEPLOYMENT_TARGET={was}`, unless you meant to raise it.",
            prevention="To prevent it, always set that variable. Its default is the macOS version "
            "of the build machine.",
        )
        yield self._lost(("minimum",), words, paths, macos=(dropped,))

    def _lost(
        self, cause: tuple[str, ...], words: Explanation, paths: Sequence[str], **fields: Any
    ) -> Regression:
        return regression(cause, words, artifact=self._artifact.id, paths=tuple(paths), **fields)

    def losses(self, release: Natives) -> Iterator[Regression]:
        """Faults for the libraries that are still here for another platform, but not for arm64."""
        has = _for_mac(release)
        kept, places = set(map(library_of, has)), set(map(_place, has))
        elsewhere = set(map(library_of, self._after))
        thin = {(library_of(n), _place(n)): n for n, file in self._after.items() if file.macho}
        renamed = bool(kept - self._known)
        slices, folders = [], defaultdict(list)
        for name in self._had:
            if (library := library_of(name)) in kept:
                continue
            if twin := thin.get((library, _place(name))):
                slices.append(twin)
            elif library in elsewhere and _place(name) not in places and not renamed:
                folders[dirname(name)].append(name)
        if slices:
            words = Explanation(
                f"the arm64 code is gone from {listing(slices)}",
                "Build it for arm64 again. `lipo -create` joins two builds into one file.",
            )
            yield self._lost(("slice",), words, slices)
        for folder, names in folders.items():
            words = Explanation(
                f"the Apple Silicon code in {folder or 'the top folder'} is gone, but the code "
                "for other platforms is still there",
                "Restore the arm64 build, and the step that copies it in.",
            )
            yield self._lost(("folder", folder), words, names)

    def moves(self) -> list[tuple[str, str]]:
        """Each folder that was given up, with the one that its libraries went to."""
        before, after = set(map(_place, self._had)), set(map(_place, self._has))
        homes = {library_of(n): dirname(n) for n in self._has if _place(n) not in before}
        left = (n for n in self._had if _place(n) not in after and library_of(n) in homes)
        return sorted({(dirname(name), homes[library_of(name)]) for name in left})

    def bad_move(
        self, source: str, home: str, misses: Sequence[Fault[Any]], unfollowed: Sequence[str]
    ) -> Regression | None:
        """A fault if a jar's libraries moved and its loader did not, or may not have, moved along.

        `misses` are this artifact's `loader-path` faults, and `unfollowed` its files whose loader
        was not understood.
        """
        doubts = [fault.doubts for fault in misses if home in map(dirname, fault.paths)]
        if not doubts and home not in map(dirname, unfollowed):
            return None
        fewest = min(doubts, key=len, default=(ReleaseDoubt.LOADER_UNSURE,))
        words = Explanation(
            f"{moved(source, home)}, where the loader {'may' if fewest else 'does'} not look",
            f"Put it back in {source}/, or change the code that loads it.",
        )
        paths = [name for name in self._had if dirname(name) == source]
        return self._lost(("folder", source), words, paths, doubts=fewest)


def moved(source: str, home: str) -> str:
    return f"the arm64 code has moved from {source or '.'}/ to {home or '.'}/"


def claim(artifact: Artifact) -> MacOS:
    return artifact.claimed_macos or FIRST_ARM64


def _for_mac(natives: Natives) -> Natives:
    return {n: f for n, f in natives.items() if runs_on_mac(f) and f.macho and f.macho.loadable}


def _place(path: str) -> str:
    return without_versions(dirname(path))


def _minos(file: File) -> MacOS:
    return (file.arm64 and file.arm64.minos) or FIRST_ARM64
