"""Sets a release beside its baseline: what it lost for Apple Silicon, and what merely changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._model import Artifact, Change
from mac_artifact_check._rules.releases.code_comparison import (
    CodeComparison,
    Natives,
    Regression,
    claim,
    moved,
    regression,
)
from mac_artifact_check._rules.releases.products import (
    build_name,
    by_product,
    in_order,
    is_minor_runtime,
    pair_products,
    serves,
)
from mac_artifact_check._text import listing


class JudgedRelease(NamedTuple):
    """The mappings are by artifact id."""

    artifacts: Sequence[Artifact]
    mistagged: set[str]
    natives: Mapping[str, Natives]  # of each artifact that was opened and not skipped
    loader_misses: Mapping[str, Sequence[Fault[Any]]]  # its `loader-path` faults
    unfollowed: Mapping[str, Sequence[str]]  # its files whose loader was not understood

    def installs(self, artifact: Artifact) -> bool:
        return artifact.id in self.mistagged or any(t.apple_silicon for t in artifact.targets)

    def serves(self, artifact: Artifact) -> bool:
        return artifact.id in self.mistagged or serves(artifact)

    def natives_in(self, artifacts: Iterable[Artifact]) -> dict[str, File]:
        return {name: file for a in artifacts for name, file in self.natives.get(a.id, {}).items()}


class Comparison:
    def __init__(self, old: JudgedRelease, new: JudgedRelease, *, whole: bool) -> None:
        """Only a `whole` release can have lost anything."""
        self._old, self._new, self._whole = old, new, whole
        self.pairs = list(pair_products(old.artifacts, new.artifacts))

    def differences(self) -> Iterator[Regression | Change]:
        for before, after in self.pairs:
            if self._whole and ecosystem_of(after[0]).built_per_python:
                yield from self._lost_wheels(before, after)
            elif self._whole:
                yield from self._lost_package(before, after)
            for earlier, artifact in self._successions(before, after):
                yield from self._compare(earlier, artifact, after)

    def successors(self) -> dict[str, list[str]]:
        """By the id of each baseline artifact, the ids of those that take its place."""
        found: dict[str, list[str]] = {}
        for earlier, artifact in (each for pair in self.pairs for each in self._successions(*pair)):
            for each in earlier:
                found.setdefault(each.id, []).append(artifact.id)
        return found

    def _successions(
        self, before: Sequence[Artifact], after: Sequence[Artifact]
    ) -> Iterator[tuple[list[Artifact], Artifact]]:
        opened = [each for each in before if each.id in self._old.natives]
        for artifact in (each for each in after if each.id in self._new.natives):
            if earlier := [each for each in opened if _overlap(each, artifact)]:
                yield earlier, artifact

    def _lost_wheels(
        self, before: Sequence[Artifact], after: Sequence[Artifact]
    ) -> Iterator[Regression]:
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
            words = Explanation(
                f"{_title(after)} has lost the macOS arm64 wheel for {', '.join(pythons)}",
                "Restore the arm64 build. If these files are only part of the release, "
                "pass `--partial`.",
                users_get="an upgrade that has to build from source, and may fail",
            )
            cause = ("wheel", after[0].project, "minor" if minor else "major")
            doubts = (ReleaseDoubt.RARE_PYTHON,) * minor
            builds = tuple(build_name(after[0], python) for python in pythons)
            yield regression(cause, words, paths=tuple(gone), doubts=doubts, builds=builds)

    def _lost_package(
        self, before: Sequence[Artifact], after: Sequence[Artifact]
    ) -> Iterator[Regression]:
        gone = [artifact for artifact in before if serves(artifact)]
        for_others = any(a.skipped and a.targets for a in after)
        if not gone or not for_others or any(map(self._new.serves, after)):
            return
        old, new = by_product(self._old.artifacts), by_product(self._new.artifacts)
        fresh = (artifact for product in new.keys() - old.keys() for artifact in new[product])
        if any(ecosystem_of(a) is ecosystem_of(gone[0]) and serves(a) for a in fresh):
            return  # it may have been renamed
        words = Explanation(
            f"the release has lost its build for Apple Silicon, {listing(a.name for a in gone)}",
            "Restore it. If these files are only part of the release, pass `--partial`.",
        )
        cause = ("package", gone[0].format, gone[0].project.rpartition(":")[2])
        paths, builds = tuple(artifact.name for artifact in gone), tuple(map(build_name, after))
        yield regression(cause, words, paths=paths, builds=builds)

    def _compare(
        self, earlier: Sequence[Artifact], artifact: Artifact, after: Sequence[Artifact]
    ) -> Iterator[Regression | Change]:
        old, new = self._old, self._new
        peers = [each for each in after if _overlap(each, artifact)]  # they serve the same users
        code = CodeComparison(artifact, old.natives_in(earlier), new.natives[artifact.id])
        # An installer takes any wheel that fits, so one for a newer macOS may stand beside others.
        rivals = (a for a in peers if ecosystem_of(a).installer_picks_build and new.installs(a))
        if not any(claim(a) < claim(artifact) and _covers(a, artifact) for a in rivals):
            yield from code.raised_minimum(min(map(claim, earlier)))
        if self._whole:
            yield from code.losses(new.natives_in(peers))
        worked = not any(old.loader_misses.get(each.id) for each in earlier)
        misses, unfollowed = new.loader_misses.get(artifact.id, ()), new.unfollowed[artifact.id]
        for source, home in code.moves():
            fault = self._whole and worked and code.bad_move(source, home, misses, unfollowed)
            yield fault or Change(artifact.id, moved(source, home))
        yield from (Change(artifact.id, note) for note in _differences(earlier, artifact))


def _differences(earlier: Sequence[Artifact], artifact: Artifact) -> Iterator[str]:
    if not (tools := sorted({toolchain for each in earlier for toolchain in each.toolchains})):
        return
    known = {link for each in earlier for link in each.outside_links}
    yield from (f"now links {link}" for link in artifact.outside_links if link not in known)
    if fresh := [toolchain for toolchain in artifact.toolchains if toolchain not in tools]:
        yield f"built with {'; '.join(fresh)}, and before with {'; '.join(tools)}"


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
