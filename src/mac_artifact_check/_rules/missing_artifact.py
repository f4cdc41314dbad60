from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._model import Artifact, Detail, Finding, NotChecked, Report, Severity
from mac_artifact_check._platforms import names_mac
from mac_artifact_check._rules.lineage import by_line, family, in_order, is_minor_runtime, serves
from mac_artifact_check._rules.rule import Rule, fingerprint
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._rules.wording import listing

NOTHING_FOR_MAC = NotChecked("", "No file that was given is meant for Apple Silicon.")
NO_CHILD = "no platform package"
_PARTIAL = "If these files are only part of a release, pass --partial."
_WHEEL_PREVENTION = (
    "To prevent it, run cibuildwheel on macos-latest, or set CIBW_ARCHS_MACOS=arm64."
)


def _check(subject: Subject) -> Iterator[Finding]:
    if subject.package.format == "jar":
        from mac_artifact_check._rules import jar_coverage

        yield from jar_coverage.check(subject)
    elif subject.package.format == "npm":
        from mac_artifact_check._rules import npm_coverage

        yield from npm_coverage.check(subject)


def with_release_findings(report: Report) -> Report:
    """An npm parent's warning gives way to the error that its platform packages establish."""
    found, kept = tuple(check_release(report)), report.findings
    npm = {artifact.name for artifact in report.artifacts if artifact.format == "npm"}
    if any(npm.intersection(finding.paths) for finding in found):
        kept = tuple(each for each in kept if each.fingerprint != fingerprint(RULE.id, NO_CHILD))
    return replace(report, findings=kept + found)


def check_release(report: Report, *, recheck: Collection[str] = ()) -> Iterator[Finding]:
    """What the files lack as a whole. These findings name no artifact.

    A jar with natives of its own is judged by its loader. `recheck` holds the ids of those for
    which --partial turned that off.
    """
    yield from _expected(report)
    if report.partial:
        return
    mistagged = mistagged_in(report)
    wheels, others = defaultdict(list), defaultdict(list)
    for artifact in report.artifacts:
        if artifact.format == "wheel":
            # 1.0+cu126 is a build of 1.0, not a release of its own.
            wheels[artifact.project, artifact.version.partition("+")[0]].append(artifact)
        else:
            others[family(artifact.format)].append(artifact)
    for release in wheels.values():
        if not _only_a_trial_run(release):
            yield from _wheel_gaps(release, mistagged)
    for release in others.values():
        if not _only_a_trial_run(release):
            yield from _platform_gaps(release, mistagged, recheck)


def mistagged_in(report: Report) -> set[str]:
    """These count as present: the wrong tag is the cause, and is reported as that."""
    findings = (*report.findings, *(each.finding for each in report.ignored))
    return {f.artifact for f in findings if f.rule == "bad-tag" and f.severity == "error"}


def _only_a_trial_run(release: Sequence[Artifact]) -> bool:
    """Under --runtime host, another system's files are what the user asked to have run."""
    return any(a.runs for a in release) and all(
        not names_mac(target.platform) for a in release for target in a.targets
    )


def _finding(severity: Severity, cause: Sequence[str], message: str, **fields: object) -> Finding:
    return Finding(
        rule=RULE.id,
        severity=severity,
        artifact="",
        message=message,
        fingerprint=fingerprint(RULE.id, *cause),
        **fields,  # type: ignore[arg-type]
    )


def _expected(report: Report) -> Iterator[Finding]:
    for glob in report.expect:
        found = [a for a in report.artifacts if fnmatchcase(a.name.lower(), glob.strip().lower())]
        if not any(artifact.arm64_files for artifact in found):
            problem = "has arm64 code" if found else "was given"
            message = f"no artifact that matches the expected {glob} {problem}"
            advice = "Build it, or correct the pattern in `expect`."
            names = tuple(artifact.name for artifact in found)
            yield _finding("error", ("expect", glob), message, paths=names, advice=advice)


def _wheel_gaps(wheels: Sequence[Artifact], mistagged: set[str]) -> Iterator[Finding]:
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
        yield _finding(
            "warning" if minor else "error",
            (wheels[0].project, "minor" if minor else "major"),
            f"{name} has no macOS arm64 wheel for {', '.join(pythons)}",
            paths=tuple(a.name for a in wheels if any(t.runtime in pythons for t in a.targets)),
            details=(
                Detail("built for", platforms),
                Detail("users see", "a build from source, or no matching distribution"),
            ),
            advice=f"Build and upload an arm64 or universal2 wheel for each. {_PARTIAL}",
            prevention=_WHEEL_PREVENTION,
        )


def _platform_gaps(
    release: Sequence[Artifact], mistagged: set[str], recheck: Collection[str]
) -> Iterator[Finding]:
    def covers(group: Sequence[Artifact]) -> bool:
        return any(serves(artifact) or artifact.id in mistagged for artifact in group)

    def for_others(artifact: Artifact) -> bool:
        counts = artifact.skipped or (artifact.format == "jar" and artifact.id in recheck)
        return counts and any(not target.apple_silicon for target in artifact.targets)

    unpublished = list(filter(_is_unpublished, release))
    yield from map(_unpublished, unpublished)
    groups = [group for group in by_line(release).values() if not set(group) & set(unpublished)]
    if covers(release) or unpublished:
        # Some parts of a release are for Linux by nature, but one built for Intel Macs is not.
        groups = list(filter(_names_a_mac, groups))
    else:
        groups = [list(release)]
    for group in groups:
        if covers(group) or not (rest := list(filter(for_others, group))):
            continue
        name = rest[0].project if len({a.project for a in rest}) == 1 else ""
        platforms = listing(sorted({target.platform for a in rest for target in a.targets}))
        # Without its loader, nothing says whether a jar needs its Linux natives on a Mac.
        certain = any(artifact.skipped for artifact in rest) or _names_a_mac(rest)
        yield _finding(
            "error" if certain else "warning",
            (family(rest[0].format), name.rpartition(":")[2]),
            f"{name or 'the release'} is built for {platforms}, and not for macOS on arm64",
            paths=tuple(artifact.name for artifact in rest),
            advice=f"Build and publish one for Apple Silicon. {_PARTIAL}",
        )


def _names_a_mac(group: Sequence[Artifact]) -> bool:
    return any(names_mac(target.platform) for artifact in group for target in artifact.targets)


def _is_unpublished(artifact: Artifact) -> bool:
    """The registry's source lists, with no target, a platform package that it could not find."""
    listed = artifact.format == "npm" and artifact.skipped and not artifact.sha256
    return listed and not artifact.targets


def _unpublished(child: Artifact) -> Finding:
    return _finding(
        "error",
        ("unpublished", child.project),
        f"{child.project} {child.version} is listed for Apple Silicon, and is not published",
        paths=(child.name,),
        details=(Detail("users see", "an install that succeeds, then Cannot find module"),),
        advice="Publish each platform's package before the one that lists it.",
    )


RULE = Rule(
    "missing-artifact",
    summary="Other platforms are served and Apple Silicon is not.",
    cause="The arm64 job failed, was skipped or was never added, and the release went on without "
    "it. This covers wheels for each Python, classifier jars, npm's platform packages, release "
    "assets, and the natives inside one jar.",
    severity="An error; a warning for PyPy and for Python below 3.9. `--partial` turns it off, "
    "except for what `--expect` names.",
    remedy="Add an arm64 build, such as a job on `macos-latest`.",
    check=_check,
)
