"""Sets a release beside its baseline: what it lost for Apple Silicon, and what merely changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._model import Artifact, Change, Detail, Finding, Report
from mac_artifact_check._rules.code_comparison import CodeComparison, Natives, claim, moved
from mac_artifact_check._rules.lineage import (
    Line,
    by_line,
    in_order,
    is_minor_runtime,
    serves,
)
from mac_artifact_check._rules.missing_artifact import mistagged_in
from mac_artifact_check._rules.regression import regression
from mac_artifact_check._rules.wording import listing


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
                self.findings += self._lost_wheels(before, after)
            elif whole:
                self.findings += self._lost_package(before, after)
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

    def _lost_wheels(
        self, before: Sequence[Artifact], after: Sequence[Artifact]
    ) -> Iterator[Finding]:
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
            yield regression(
                "warning" if minor else "error",
                ("wheel", after[0].project, "minor" if minor else "major"),
                f"{_title(after)} has lost the macOS arm64 wheel for {', '.join(pythons)}",
                paths=tuple(gone),
                details=(Detail("users see", "an upgrade that builds from source, or fails"),),
                advice="Restore the arm64 build. If these files are only part of the release, "
                "pass --partial.",
            )

    def _lost_package(
        self, before: Sequence[Artifact], after: Sequence[Artifact]
    ) -> Iterator[Finding]:
        gone = [artifact for artifact in before if serves(artifact)]
        for_others = any(a.skipped and a.targets for a in after)
        if not gone or not for_others or any(map(self._new.serves, after)):
            return
        fresh = (self._new.lines[line] for line in self._new.lines.keys() - self._old.lines.keys())
        if any(a.format == gone[0].format and serves(a) for line in fresh for a in line):
            return  # it may have been renamed
        yield regression(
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
        old, new = self._old, self._new
        code = CodeComparison(artifact, old.natives_in(earlier), new.natives[artifact.id])
        # An installer takes any wheel that fits, so one for a newer macOS may stand beside others.
        rivals = (a for a in peers if a.format in ("wheel", "conda") and new.installs(a))
        if not any(claim(a) < claim(artifact) and _covers(a, artifact) for a in rivals):
            self.findings += code.raised_minimum(min(map(claim, earlier)), new.report.gate)
        if self._whole:
            self.findings += code.losses(new.natives_in(peers))
        ids = {each.id for each in earlier}
        worked = not any(f.artifact in ids for f in old.report.findings if f.rule == "loader-path")
        for source, home in code.moves():
            if self._whole and worked and (finding := code.bad_move(source, home, new.report)):
                self.findings.append(finding)
            else:
                self.changes.append(Change(artifact.id, moved(source, home)))
        self.changes += (Change(artifact.id, note) for note in _differences(earlier, artifact))


def _differences(earlier: Sequence[Artifact], artifact: Artifact) -> Iterator[str]:
    if not (tools := sorted({toolchain for each in earlier for toolchain in each.toolchains})):
        return
    known = {link for each in earlier for link in each.outside_links}
    yield from (f"now links {link}" for link in artifact.outside_links if link not in known)
    if fresh := [toolchain for toolchain in artifact.toolchains if toolchain not in tools]:
        yield f"built with {'; '.join(fresh)}, and before with {'; '.join(tools)}"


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
