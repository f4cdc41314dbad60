"""min-os, for a release: no file installs on the oldest macOS that the user asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._model import Artifact, Report
from mac_artifact_check._rules.releases.coverage import NO_WHEEL
from mac_artifact_check._rules.releases.products import by_product, in_order
from mac_artifact_check._versions import FIRST_ARM64, MacOS, MacOSRange


def check_installable(report: Report, *, oldest_is_stated: bool) -> Iterator[Fault[Explanation]]:
    """A fault for the Pythons, or the product, that cannot be installed on the gate's oldest macOS.

    That counts only if the user stated it, since the default moves up to each artifact's minimum.
    """
    gate = report.gate
    for artifacts in _releases(report):
        by_minimum: dict[MacOS, list[str]] = defaultdict(list)
        for runtime in in_order(target.runtime for a in artifacts for target in a.targets):
            builds = _builds_for(runtime, artifacts)
            minimum = min((a.claimed_macos or FIRST_ARM64 for a in builds), default=FIRST_ARM64)
            by_minimum[minimum].append(runtime)
        for minimum, runtimes in by_minimum.items():
            if minimum > gate.first and (oldest_is_stated or not gate.covers(minimum)):
                builds = [a for runtime in runtimes for a in _builds_for(runtime, artifacts)]
                yield _fault(builds, runtimes, minimum, gate)


def _releases(report: Report) -> Iterator[list[Artifact]]:
    """Each product's builds, version by version. 1.0+cpu is a build of 1.0."""
    for artifacts in by_product(a for a in report.artifacts if not a.skipped).values():
        by_version = defaultdict(list)
        for artifact in artifacts:
            by_version[artifact.version.partition("+")[0]].append(artifact)
        yield from by_version.values()


def _builds_for(runtime: str, artifacts: Sequence[Artifact]) -> list[Artifact]:
    return [
        artifact
        for artifact in artifacts
        if any(
            target.apple_silicon
            and (not (target.runtime and runtime) or installs_on(target.runtime, runtime))
            for target in artifact.targets
        )
    ]


def _fault(
    builds: Sequence[Artifact], runtimes: Sequence[str], minimum: MacOS, gate: MacOSRange
) -> Fault[Explanation]:
    project = builds[0].project
    pythons = f" for {', '.join(runtimes)}" if any(runtimes) else ""
    words = Explanation(
        f"no build of {project or builds[0].name}{pythons} installs on macOS {gate.first}: "
        f"it needs {minimum} or later",
        f"Build with `MACOSX_DEPLOYMENT_TARGET={gate.first.major}.0`, or pass "
        f"`--min-macos {minimum}` if older versions need not work.",
        users_get=NO_WHEEL if pythons else "",
    )
    return Fault(
        "min-os",
        ("not installable", project),
        words,
        paths=tuple(dict.fromkeys(artifact.name for artifact in builds)),
        doubts=(ReleaseDoubt.NEWER_MACOS_INSTALLS,) if gate.covers(minimum) else (),
        macos=(MacOSRange(gate.first, minimum.previous()),),
        gate=gate,
    )
