import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from mac_artifact_check._formats.naming import names_mac, platform_of
from mac_artifact_check._formats.wheel_tags import installs_on
from mac_artifact_check._model import Artifact, Detail, Finding, Report, Severity
from mac_artifact_check._rules.rule import Rule, fingerprint
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._rules.wording import listing

_PARTIAL = "If these files are only part of a release, pass --partial."
_WHEEL_PREVENTION = (
    "To prevent it, run cibuildwheel on macos-latest, or set CIBW_ARCHS_MACOS=arm64."
)


def _check(subject: Subject) -> Iterator[Finding]:
    if subject.package.format == "jar":
        from mac_artifact_check._rules import jar_coverage

        yield from jar_coverage.check(subject)


def check_release(report: Report, *, recheck_jars: bool = False) -> Iterator[Finding]:
    """What the files lack as a whole. These findings name no artifact.

    A jar with natives of its own is judged by its loader. Where --partial turned that off,
    `recheck_jars` has it judged here instead.
    """
    yield from _expected(report)
    if report.partial:
        return
    # A wrong tag is the cause, and is reported as that.
    mistagged = {
        f.artifact for f in report.findings if f.rule == "bad-tag" and f.severity == "error"
    }
    wheels, others = defaultdict(list), defaultdict(list)
    for artifact in report.artifacts:
        if artifact.format == "wheel":
            wheels[artifact.project, artifact.version].append(artifact)
        else:
            family = artifact.format if artifact.format in ("jar", "npm", "conda") else "asset"
            others[family].append(artifact)
    for release in wheels.values():
        if not _only_a_trial_run(release):
            yield from _wheel_gaps(release, mistagged)
    for release in others.values():
        if not _only_a_trial_run(release):
            yield from _platform_gaps(release, mistagged, recheck_jars)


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


def is_minor_runtime(runtime: str) -> bool:
    """PyPy and the like, and the CPythons that predate Apple Silicon."""
    version = re.fullmatch(r"(?:cp|py)3(\d*)t?(-abi3)?", runtime)
    return not version or (not version[2] and runtime[:2] == "cp" and int(version[1] or 9) < 9)


def _wheel_gaps(wheels: Sequence[Artifact], mistagged: set[str]) -> Iterator[Finding]:
    targets = [(t, t.apple_silicon or a.id in mistagged) for a in wheels for t in a.targets]
    served = {target.runtime for target, native in targets if native}
    missing = {
        runtime: is_minor_runtime(runtime)
        for runtime in sorted({target.runtime for target, _ in targets}, key=lambda r: (len(r), r))
        if not any(installs_on(built, runtime) for built in served)
    }
    for minor in (False, True):
        if not (pythons := [runtime for runtime in missing if missing[runtime] == minor]):
            continue
        name = f"{wheels[0].project} {wheels[0].version}"
        platforms = listing(sorted({t.platform for t, _ in targets if t.runtime in pythons}))
        yield _finding(
            "warning" if minor else "error",
            (wheels[0].project, *pythons),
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
    family: Sequence[Artifact], mistagged: set[str], recheck_jars: bool
) -> Iterator[Finding]:
    def serves(artifact: Artifact) -> bool:
        native = any(t.apple_silicon and t.platform != "any" for t in artifact.targets)
        return native or bool(artifact.arm64_files) or artifact.id in mistagged

    def for_others(artifact: Artifact) -> bool:
        counts = artifact.skipped or (recheck_jars and artifact.format == "jar")
        return counts and any(not target.apple_silicon for target in artifact.targets)

    groups = [list(family)]
    if any(map(serves, family)):
        # Some parts of a release are for Linux by nature, but one built for Intel Macs is not.
        projects = defaultdict(list)
        for artifact in family:
            if artifact.project and not platform_of(artifact.project):
                projects[artifact.project].append(artifact)
        groups = [
            group
            for group in projects.values()
            if any(names_mac(target.platform) for a in group for target in a.targets)
        ]
    for group in groups:
        if any(map(serves, group)) or not (rest := list(filter(for_others, group))):
            continue
        name = rest[0].project if len({a.project for a in rest}) == 1 else ""
        platforms = listing(sorted({target.platform for a in rest for target in a.targets}))
        yield _finding(
            "error",
            (rest[0].format, name),
            f"{name or 'the release'} is built for {platforms}, and not for macOS on arm64",
            paths=tuple(artifact.name for artifact in rest),
            advice=f"Build and publish one for Apple Silicon. {_PARTIAL}",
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
