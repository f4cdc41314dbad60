from collections.abc import Iterator

from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import Rule, fingerprint
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import who
from mac_artifact_check._text import shell_path, shell_word


def _check(subject: Subject) -> Iterator[Finding]:
    if subject.package.claims.bad_tag:
        yield _never_picked(subject)
    if subject.package.claims.universal:
        yield from _not_universal(subject)


def _never_picked(subject: Subject) -> Finding:
    package, right = subject.package, subject.package.claims.right_tag
    details: tuple[Detail, ...] = ()
    commands: tuple[str, ...] = ()
    prevention = ""
    if package.format == "wheel":
        _, abi, platform = map(shell_word, right.split("-"))
        wheel = shell_path(package.origin.name)
        details = (Detail("users see", "a build from source, or no matching distribution"),)
        commands = (f"wheel tags --remove --abi-tag {abi} --platform-tag {platform} {wheel}",)
        if right.rpartition("-")[2] not in package.origin.name:
            prevention = "To prevent it, set MACOSX_DEPLOYMENT_TARGET to 11.0 or a later N.0."
    return Finding(
        rule=RULE.id,
        severity="error",
        artifact=subject.artifact,
        message=f"no installer on Apple Silicon picks it: {package.claims.bad_tag}",
        fingerprint=fingerprint(RULE.id, "never picked"),
        details=details,
        advice=f"Publish it as {right}." if right else "Name the platform as installers do.",
        commands=commands,
        prevention=prevention,
    )


def _not_universal(subject: Subject) -> Iterator[Finding]:
    binaries = [(file, file.macho) for file in subject.prediction.files if file.macho]
    if any("x86_64" in macho.architectures for _, macho in binaries):
        return
    faults = [Fault(f, "warning", ("not universal",), None) for f, _ in binaries if runs_on_mac(f)]
    for group in subject.group(RULE.id, faults):
        yield subject.finding(
            RULE.id,
            group,
            message=f"it claims Intel Macs too, but {who(group, 'has', 'have')} only arm64 code",
            advice="Name it arm64, or build for both architectures.",
        )


RULE = Rule(
    "bad-tag",
    summary="No Apple Silicon installer picks the artifact, or its contents contradict its tag.",
    cause="Installers match tags exactly. pip knows no `arm64` tag below `11_0` and no minor "
    "version from 11 on; npm's `cpu` must say `arm64`; conda's subdir must be `osx-arm64`.",
    severity="An error when it is never picked. A warning when a universal artifact has no Intel "
    "code, since Apple Silicon is unaffected.",
    remedy="Correct the tag. `wheel tags` rewrites a wheel's name and metadata together.",
    check=_check,
)
