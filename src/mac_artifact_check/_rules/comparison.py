"""Sets a release beside its baseline: what it lost for Apple Silicon, and what merely changed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from posixpath import dirname
from typing import Any

from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._model import Artifact, Change, Detail, Finding, Report, Severity
from mac_artifact_check._rules.lineage import (
    Line,
    by_line,
    in_order,
    is_minor_runtime,
    library_of,
    serves,
)
from mac_artifact_check._rules.missing_artifact import mistagged_in
from mac_artifact_check._rules.regression import RULE
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._rules.wording import listing
from mac_artifact_check._versions import FIRST_ARM64, MacOS, MacOSRange

Natives = Mapping[str, File]
_VERSION = re.compile(r"\d+(?:\.\d+)+(?:-?(?:snapshot|alpha|beta|rc|dev)[.\d]*)?", re.IGNORECASE)


class Release:
    def __init__(self, report: Report, natives: Mapping[str, Natives]) -> None:
        """`natives` has an entry for each artifact that was opened and not skipped."""
        self.report, self.natives = report, natives
        self.lines = by_line(report.artifacts)
        self._mistagged = mistagged_in(report)

    def installs(self, artifact: Artifact) -> bool:
        return artifact.id in self._mistagged or any(t.apple_silicon for t in artifact.targets)

    def serves(self, artifact: Artifact) -> bool:
        return artifact.id in self._mistagged or serves(artifact)

    def natives_in(self, artifacts: Iterable[Artifact]) -> dict[str, File]:
        return {name: file for a in artifacts for name, file in self.natives.get(a.id, {}).items()}

    def faults(self, rule: str, artifacts: Sequence[Artifact]) -> list[Finding]:
        ids = {artifact.id for artifact in artifacts}
        findings = (f for f in self.report.findings if f.rule == rule and f.severity != "note")
        return [finding for finding in findings if finding.artifact in ids]


class Comparison:
    def __init__(self, old: Release, new: Release, *, whole: bool) -> None:
        """Only a `whole` release can have lost anything."""
        self._old, self._new, self._whole = old, new, whole
        self.findings: list[Finding] = []
        self.changes: list[Change] = []
        self.successors: dict[str, list[str]] = defaultdict(list)  # by the baseline's ids
        self.pairs = list(self._pairs())
        for before, after in self.pairs:
            if whole and after[0].format == "wheel":
                self._lost_wheels(before, after)
            elif whole:
                self._lost_package(before, after)
            for artifact in (each for each in after if each.id in new.natives):
                earlier = [a for a in before if a.id in old.natives and _overlap(a, artifact)]
                for each in earlier:
                    self.successors[each.id].append(artifact.id)
                if earlier:
                    self._compare(earlier, artifact, [a for a in after if _overlap(a, artifact)])

    def _pairs(self) -> Iterator[tuple[list[Artifact], list[Artifact]]]:
        """Where each side has one product of a family, they are the same under any name."""
        old, new = self._old.lines, self._new.lines
        for line, after in new.items():
            akin = _akin(line, old)
            if line in old or len(akin) == len(_akin(line, new)) == 1:
                yield old[line if line in old else akin[0]], after

    def _add(self, severity: Severity, cause: Sequence[str], message: str, **fields: Any) -> None:
        fields = {"artifact": "", "fingerprint": fingerprint(RULE.id, *cause)} | fields
        self.findings.append(
            Finding(rule=RULE.id, severity=severity, message=message, history="new", **fields)
        )

    def _lost_wheels(self, before: Sequence[Artifact], after: Sequence[Artifact]) -> None:
        had = _runtimes(a for a in before if any(t.apple_silicon for t in a.targets))
        offered, served = _runtimes(after), _runtimes(filter(self._new.installs, after))
        lost = [
            runtime
            for runtime in in_order(offered | set(filter(_is_one_python, had)))
            if _takes(had, runtime) and _takes(offered, runtime) and not _takes(served, runtime)
        ]
        for minor in (False, True):
            if not (pythons := [each for each in lost if is_minor_runtime(each) == minor]):
                continue
            gone = [
                wheel.name
                for wheel in filter(self._old.installs, before)
                if any(_takes(_runtimes([wheel]), python) for python in pythons)
            ]
            self._add(
                "warning" if minor else "error",
                ("wheel", after[0].project, "minor" if minor else "major"),
                f"{_title(after)} has lost the macOS arm64 wheel for {', '.join(pythons)}",
                paths=tuple(gone),
                details=(Detail("users see", "an upgrade that builds from source, or fails"),),
                advice="Restore the arm64 build. If these files are only part of the release, "
                "pass --partial.",
            )

    def _lost_package(self, before: Sequence[Artifact], after: Sequence[Artifact]) -> None:
        gone = [artifact for artifact in before if serves(artifact)]
        for_others = any(a.skipped and a.targets for a in after)
        if not gone or not for_others or any(map(self._new.serves, after)):
            return
        fresh = (self._new.lines[line] for line in self._new.lines.keys() - self._old.lines.keys())
        if any(a.format == gone[0].format and serves(a) for line in fresh for a in line):
            return  # it may have been renamed
        self._add(
            "error",
            ("package", gone[0].format, gone[0].project.rpartition(":")[2]),
            f"the release has lost its build for Apple Silicon, {listing(a.name for a in gone)}",
            paths=tuple(artifact.name for artifact in gone),
            advice="Restore it. If these files are only part of the release, pass --partial.",
        )

    def _compare(
        self, earlier: Sequence[Artifact], artifact: Artifact, peers: Sequence[Artifact]
    ) -> None:
        """`peers` are the new artifacts that serve the same users, this one among them."""
        had = _for_mac(self._old.natives_in(earlier))
        self._raised_minimum(earlier, artifact, peers, had)
        if self._whole and had:
            self._lost_code(had, artifact, _for_mac(self._new.natives_in(peers)))
            self._moved_folders(earlier, had, artifact)
        if not (had and artifact.arm64_files):
            return
        known = {link for each in earlier for link in each.outside_links}
        notes = [f"now links {link}" for link in artifact.outside_links if link not in known]
        tools = sorted({toolchain for each in earlier for toolchain in each.toolchains})
        if fresh := [toolchain for toolchain in artifact.toolchains if toolchain not in tools]:
            notes.append(f"built with {'; '.join(fresh)}, and before with {'; '.join(tools)}")
        self.changes += [Change(artifact.id, note) for note in notes]

    def _lost_code(self, had: Natives, artifact: Artifact, has: Natives) -> None:
        """A library counts as lost only if the artifact still has it for another platform."""
        kept = set(map(library_of, has))
        others = defaultdict(list)
        for name, file in self._new.natives[artifact.id].items():
            others[library_of(name)].append((name, file))
        places = {_place(name) for name in has}
        unseen = kept - set(map(library_of, had))
        slices, folders = [], defaultdict(list)
        for name in (name for name in had if library_of(name) not in kept):
            twins = others.get(library_of(name), [])
            if thin := [n for n, file in twins if file.macho and _place(n) == _place(name)]:
                slices += thin
            elif twins and _place(name) not in places and not unseen:  # nor moved and renamed
                folders[dirname(name)].append(name)
        if slices := list(dict.fromkeys(slices)):
            self._add(
                "error",
                ("slice",),
                f"the arm64 slice is gone from {listing(slices)}",
                artifact=artifact.id,
                paths=tuple(slices),
                advice="Build it for arm64 again; lipo joins the slices of a universal file.",
            )
        for folder, names in folders.items():
            self._add(
                "error",
                ("folder", folder),
                f"the Apple Silicon code in {folder or 'the top folder'} is gone, and that of "
                "other platforms is still there",
                artifact=artifact.id,
                paths=tuple(names),
                advice="Restore the arm64 build, and the step that copies it in.",
            )

    def _moved_folders(self, earlier: Sequence[Artifact], had: Natives, artifact: Artifact) -> None:
        """A jar's folder may be renamed to mend it, so what the loader makes of it decides."""
        has = _for_mac(self._new.natives[artifact.id])
        before, after = set(map(_place, had)), set(map(_place, has))
        homes = {library_of(name): dirname(name) for name in has if _place(name) not in before}
        left = [name for name in had if _place(name) not in after and library_of(name) in homes]
        unfound = self._new.faults("loader-path", [artifact])
        worked = not self._old.faults("loader-path", earlier)
        for source, home in sorted({(dirname(name), homes[library_of(name)]) for name in left}):
            message = f"the arm64 code has moved from {source}/ to {home}/"
            faults = [f for f in unfound if any(dirname(path) == home for path in f.paths)]
            if not (worked and faults):
                self.changes.append(Change(artifact.id, message))
                continue
            self._add(
                "error" if any(fault.severity == "error" for fault in faults) else "warning",
                ("folder", source),
                f"{message}, where the loader does not look",
                artifact=artifact.id,
                paths=tuple(name for name in left if dirname(name) == source),
                advice=f"Put it back in {source}/, or teach the loader the new name.",
            )

    def _raised_minimum(
        self,
        earlier: Sequence[Artifact],
        artifact: Artifact,
        peers: Sequence[Artifact],
        had: Natives,
    ) -> None:
        """What an installer refuses comes first. A library that is new raises nothing."""
        was, now = min(map(_claim, earlier)), _claim(artifact)
        paths: tuple[str, ...] = ()
        if artifact.format in ("wheel", "conda"):  # an installer picks any one that fits
            rivals = [a for a in peers if self._new.installs(a) and a is not artifact]
            if any(_claim(rival) < now and _covers(rival, artifact) for rival in rivals):
                return
        if now <= was:
            known = set(map(library_of, had))
            has = _for_mac(self._new.natives[artifact.id])
            built = {name: _minos(file) for name, file in has.items() if library_of(name) in known}
            was = max([was, *map(_minos, had.values())])
            now = max(built.values(), default=was)
            paths = tuple(name for name in built if built[name] > was)
        if now <= was:
            return
        dropped = MacOSRange(was, now.previous())
        self._add(
            "error" if dropped.intersect(self._new.report.gate) else "warning",
            ("minimum",),
            f"the minimum macOS that it {'is built for' if paths else 'claims'} has risen from "
            f"{was} to {now}",
            artifact=artifact.id,
            paths=paths,
            macos=(dropped,),
            advice=f"Build with MACOSX_DEPLOYMENT_TARGET={was}, unless the rise is meant.",
            prevention="To prevent it, set that variable always: the default follows the runner.",
        )


def _akin(line: Line, lines: Iterable[Line]) -> list[Line]:
    return [other for other in lines if other[0] == line[0]]


def _title(artifacts: Sequence[Artifact]) -> str:
    return f"{artifacts[0].project} {artifacts[0].version}"


def _runtimes(artifacts: Iterable[Artifact]) -> set[str]:
    return {target.runtime for artifact in artifacts for target in artifact.targets}


def _is_one_python(runtime: str) -> bool:
    return not (runtime.startswith("py") or runtime.endswith("abi3"))


def _takes(built: Iterable[str], runtime: str) -> bool:
    return any(installs_on(each, runtime) for each in built)


def _covers(rival: Artifact, artifact: Artifact) -> bool:
    return all(_takes(_runtimes([rival]), runtime) for runtime in _runtimes([artifact]))


def _overlap(one: Artifact, other: Artifact) -> bool:
    """Whether some Python takes both, where that matters."""
    ours, theirs = _runtimes([one]) - {""}, _runtimes([other]) - {""}
    if not (ours and theirs):
        return True
    return any(_takes(ours, each) for each in theirs) or any(_takes(theirs, each) for each in ours)


def _for_mac(natives: Natives) -> Natives:
    return {n: f for n, f in natives.items() if runs_on_mac(f) and f.macho and f.macho.loadable}


def _place(path: str) -> str:
    return _VERSION.sub("", dirname(path))


def _claim(artifact: Artifact) -> MacOS:
    return artifact.claimed_macos or FIRST_ARM64


def _minos(file: File) -> MacOS:
    return (file.arm64 and file.arm64.minos) or FIRST_ARM64
