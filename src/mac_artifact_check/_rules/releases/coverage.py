"""missing-artifact, for a release: other platforms have a file and Apple Silicon has none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._model import Artifact, Detail, Report
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._rules.releases.products import (
    build_name,
    by_product,
    in_order,
    is_minor_runtime,
    serves,
)
from mac_artifact_check._text import listing

_RULE = "missing-artifact"
_PARTIAL = "If these files are only part of a release, pass `--partial`."
NO_WHEEL = 'a build from source, or "No matching distribution found" from pip'
_WHEEL_PREVENTION = (
    "To prevent it, run cibuildwheel on `macos-latest`, or set `CIBW_ARCHS_MACOS=arm64`."
)


def check_release(
    report: Report, mistagged: set[str], recheck: Collection[str] = ()
) -> Iterator[Fault[Explanation]]:
    """What the report's files lack as a whole. These faults name no artifact.

    The `mistagged` ids count as present, since the wrong tag is the cause and is reported as that.
    A jar with natives of its own is judged by its loader. `recheck` holds the ids of those for
    which --partial turned that off.
    """
    yield from _expected(report)
    if report.partial:
        return
    wheels, others = defaultdict(list), defaultdict(list)
    for artifact in report.artifacts:
        if ecosystem_of(artifact).built_per_python:
            # 1.0+cu126 is a build of 1.0, not a release of its own.
            wheels[artifact.project, artifact.version.partition("+")[0]].append(artifact)
        else:
            others[ecosystem_of(artifact).family].append(artifact)
    for release in wheels.values():
        if not _only_a_trial_run(release):
            yield from _wheel_gaps(release, mistagged)
    for release in others.values():
        if not _only_a_trial_run(release):
            yield from _platform_gaps(release, mistagged, recheck)


def _only_a_trial_run(release: Sequence[Artifact]) -> bool:
    """Whether these are another system's files, given only to be run under `--runtime host`."""
    return any(a.runs for a in release) and all(
        not names_mac(target.platform) for a in release for target in a.targets
    )


def _fault(
    cause: tuple[str, ...], words: Explanation, files: Iterable[Artifact], *doubts: Doubt
) -> Fault[Explanation]:
    return Fault(_RULE, cause, words, paths=tuple(each.name for each in files), doubts=doubts)


def _expected(report: Report) -> Iterator[Fault[Explanation]]:
    for glob in report.expect:
        found = [a for a in report.artifacts if fnmatchcase(a.name.lower(), glob.strip().lower())]
        if not any(artifact.arm64_files for artifact in found):
            problem = "has no arm64 code" if found else "is not among the files that were checked"
            message = f"the expected {glob} {problem}"
            advice = "Build it, or correct the pattern in `expect`."
            yield _fault(("expect", glob), Explanation(message, advice), found)


def _wheel_gaps(wheels: Sequence[Artifact], mistagged: set[str]) -> Iterator[Fault[Explanation]]:
    targets = [(t, t.apple_silicon or a.id in mistagged) for a in wheels for t in a.targets]
    served = {target.runtime for target, native in targets if native}
    missing = {
        runtime: is_minor_runtime(runtime)
        for runtime in in_order(target.runtime for target, _ in targets)
        if not any(installs_on(built, runtime) for built in served)
    }
    for minor in (False, True):
        if not (pythons := [runtime for runtime in missing if missing[runtime] == minor]):
            continue
        name = f"{wheels[0].project} {wheels[0].version}"
        platforms = listing(sorted({t.platform for t, _ in targets if t.runtime in pythons}))
        words = Explanation(
            f"{name} has no macOS arm64 wheel for {', '.join(pythons)}",
            f"Build and upload an arm64 or universal2 wheel for each. {_PARTIAL}",
            details=(Detail("built for", platforms),),
            users_get=NO_WHEEL,
            prevention=_WHEEL_PREVENTION,
        )
        others = (a for a in wheels if any(t.runtime in pythons for t in a.targets))
        cause = (wheels[0].project, "minor" if minor else "major")
        fault = _fault(cause, words, others, *[ReleaseDoubt.RARE_PYTHON] * minor)
        yield replace(fault, builds=tuple(build_name(wheels[0], each) for each in pythons))


def _platform_gaps(
    release: Sequence[Artifact], mistagged: set[str], recheck: Collection[str]
) -> Iterator[Fault[Explanation]]:
    def covers(group: Sequence[Artifact]) -> bool:
        return any(serves(artifact) or artifact.id in mistagged for artifact in group)

    def for_others(artifact: Artifact) -> bool:
        counts = artifact.skipped or (
            ecosystem_of(artifact).on_class_path and artifact.id in recheck
        )
        return counts and any(not target.apple_silicon for target in artifact.targets)

    unpublished = list(filter(_is_unpublished, release))
    yield from map(_unpublished, unpublished)
    groups = [group for group in by_product(release).values() if not set(group) & set(unpublished)]
    if covers(release) or unpublished:
        # Some parts of a release are for Linux by nature, but one built for Intel Macs is not.
        groups = list(filter(_names_a_mac, groups))
    else:
        groups = [list(release)]
    for group in groups:
        if covers(group) or not (rest := list(filter(for_others, group))):
            continue
        name = rest[0].project if len({a.project for a in rest}) == 1 else ""
        named = sorted({target.platform for a in rest for target in a.targets})
        platforms = listing(sorted(named, key=names_mac, reverse=True))
        words = Explanation(
            f"{name or 'the release'} is built for {platforms}, but not for macOS on arm64",
            f"Build and publish one for Apple Silicon. {_PARTIAL}",
        )
        # Without its loader, nothing says whether a jar needs its Linux natives on a Mac.
        is_open = not (any(artifact.skipped for artifact in rest) or _names_a_mac(rest))
        cause = (ecosystem_of(rest[0]).family, name.rpartition(":")[2])
        fault = _fault(cause, words, rest, *[ReleaseDoubt.LINUX_NATIVES_ONLY] * is_open)
        yield replace(fault, builds=tuple(map(build_name, rest)))


def _names_a_mac(group: Sequence[Artifact]) -> bool:
    return any(names_mac(target.platform) for artifact in group for target in artifact.targets)


def _is_unpublished(artifact: Artifact) -> bool:
    """Whether it is a platform package that the registry lacks, which is listed with no target."""
    listed = ecosystem_of(artifact).lists_platform_packages and artifact.skipped
    return listed and not (artifact.sha256 or artifact.targets)


def _unpublished(child: Artifact) -> Fault[Explanation]:
    words = Explanation(
        f"{child.project} {child.version} is listed for Apple Silicon, but is not published",
        "Publish each platform's package before the one that lists it.",
        users_get='an install that succeeds, and then "Cannot find module"',
    )
    return _fault(("unpublished", child.project), words, [child])
