"""Compares the native code in one artifact with that of its predecessors."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import dirname

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._model import Artifact, Finding, Report
from mac_artifact_check._rules.lineage import library_of
from mac_artifact_check._rules.regression import regression
from mac_artifact_check._rules.wording import listing
from mac_artifact_check._versions import FIRST_ARM64, MacOS, MacOSRange

Natives = Mapping[str, File]
_VERSION = re.compile(r"\d+(?:\.\d+)+(?:-?(?:snapshot|alpha|beta|rc|dev)[.\d]*)?", re.IGNORECASE)


class CodeComparison:
    def __init__(self, artifact: Artifact, before: Natives, after: Natives) -> None:
        self._artifact, self._after = artifact, after
        self._had, self._has = _for_mac(before), _for_mac(after)
        self._known = set(map(library_of, self._had))

    def raised_minimum(self, claimed: MacOS, gate: MacOSRange) -> Iterator[Finding]:
        """What an installer refuses comes first. A library that is new raises nothing."""
        was, now = claimed, claim(self._artifact)
        paths: tuple[str, ...] = ()
        if now <= was:
            built = {n: _minos(f) for n, f in self._has.items() if library_of(n) in self._known}
            was = max([was, *map(_minos, self._had.values())])
            now = max(built.values(), default=was)
            paths = tuple(name for name in built if built[name] > was)
        if now <= was:
            return
        dropped, verb = MacOSRange(was, now.previous()), "is built for" if paths else "claims"
        yield regression(
            "error" if dropped.intersect(gate) else "warning",
            ("minimum",),
            f"the minimum macOS that it {verb} has risen from {was} to {now}",
            self._artifact.id,
            paths=paths,
            macos=(dropped,),
            advice=f"Build with MACOSX_DEPLOYMENT_TARGET={was}, unless the rise is meant.",
            prevention="To prevent it, always set that variable: the default follows the runner.",
        )

    def losses(self, release: Natives) -> Iterator[Finding]:
        """A library is lost if it is still here for another platform, and nowhere for this one."""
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
            yield regression(
                "error",
                ("slice",),
                f"the arm64 slice is gone from {listing(slices)}",
                self._artifact.id,
                paths=tuple(dict.fromkeys(slices)),
                advice="Build it for arm64 again; lipo joins the slices of a universal file.",
            )
        for folder, names in folders.items():
            yield regression(
                "error",
                ("folder", folder),
                f"the Apple Silicon code in {folder or 'the top folder'} is gone, and that of "
                "other platforms is still there",
                self._artifact.id,
                paths=tuple(names),
                advice="Restore the arm64 build, and the step that copies it in.",
            )

    def moves(self) -> list[tuple[str, str]]:
        """Each folder that was given up, with the one that its libraries went to."""
        before, after = set(map(_place, self._had)), set(map(_place, self._has))
        homes = {library_of(n): dirname(n) for n in self._has if _place(n) not in before}
        left = (n for n in self._had if _place(n) not in after and library_of(n) in homes)
        return sorted({(dirname(name), homes[library_of(name)]) for name in left})

    def bad_move(self, source: str, home: str, report: Report) -> Finding | None:
        """A jar's folder may be renamed with its loader, so what the loader does decides."""
        artifact = self._artifact
        verdicts = {
            finding.severity
            for finding in report.findings
            if (finding.rule, finding.artifact) == ("loader-path", artifact.id)
            and home in map(dirname, finding.paths)
        }
        gaps = (gap.reason for gap in report.not_checked if gap.artifact == artifact.id)
        unknown = artifact.format == "jar" and any(f"{home}/" in reason for reason in gaps)
        if not (verdicts - {"note"} or unknown):
            return None
        certain = "error" in verdicts
        return regression(
            "error" if certain else "warning",
            ("folder", source),
            f"{moved(source, home)}, where the loader {'does' if certain else 'may'} not look",
            artifact.id,
            paths=tuple(name for name in self._had if dirname(name) == source),
            advice=f"Put it back in {source}/, or teach the loader the new name.",
        )


def moved(source: str, home: str) -> str:
    return f"the arm64 code has moved from {source or '.'}/ to {home or '.'}/"


def claim(artifact: Artifact) -> MacOS:
    return artifact.claimed_macos or FIRST_ARM64


def _for_mac(natives: Natives) -> Natives:
    return {n: f for n, f in natives.items() if runs_on_mac(f) and f.macho and f.macho.loadable}


def _place(path: str) -> str:
    return _VERSION.sub("", dirname(path))


def _minos(file: File) -> MacOS:
    return (file.arm64 and file.arm64.minos) or FIRST_ARM64
