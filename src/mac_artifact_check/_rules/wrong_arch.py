from collections.abc import Iterator

from mac_artifact_check._formats.package import File
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.refused import refused_files
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import it, listing, who

_PREVENTION = (
    "To prevent it, set CMAKE_OSX_ARCHITECTURES=arm64 (Rust and maturin: "
    "`--target aarch64-apple-darwin`), for vendored libraries too."
)
_WHEEL_PREVENTION = " `delocate-wheel --require-archs arm64` then fails a build that ignores it."


def _lacks_arm64(file: File) -> bool:
    return bool(file.macho and file.macho.architectures) and not any(
        name.startswith("arm64") for name in _architectures(file)
    )


def _architectures(file: File) -> tuple[str, ...]:
    return file.macho.architectures if file.macho else ()


def _check(subject: Subject) -> Iterator[Finding]:
    faults = [Fault(f, severity, (), None) for f, severity in refused_files(subject, _lacks_arm64)]
    for group in subject.group(RULE.id, faults):
        first = group[0].file
        have = listing(name for fault in group for name in _architectures(fault.file))
        seen = f"incompatible architecture (have '{','.join(_architectures(first))}', need 'arm64')"
        if first.image and first.image.file_type is FileType.EXECUTABLE:
            seen = "Bad CPU type in executable (unless they have installed Rosetta)"
        message = f"{who(group, 'has', 'have')} {have} code and none for arm64"
        if group[0].severity == "note":
            yield subject.finding(
                RULE.id, group, message=f"{message}; Apple Silicon does not need {it(group)}"
            )
            continue
        remedy = {
            "advice": f"Build {it(group)} for arm64, or for both architectures.",
            "prevention": _PREVENTION + _WHEEL_PREVENTION * (subject.package.format == "wheel"),
        }
        if component := subject.component(first):
            remedy = {"advice": f"Use a release of {component} that has an arm64 Mac build."}
        details = (Detail("users see", seen),)
        yield subject.finding(RULE.id, group, message=message, details=details, **remedy)
    yield from _arm64e_only(subject)


def _arm64e_only(subject: Subject) -> Iterator[Finding]:
    faults = [
        Fault(file, "warning", ("arm64e",), None)
        for file in subject.prediction.files
        if file.image and file.image.architecture == "arm64e"
    ]
    for group in subject.group(RULE.id, faults):
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'has', 'have')} only arm64e code, which macOS may refuse",
            details=(Detail("decided by", "a run on a Mac: `--runtime auto`"),),
            advice=f"Build {it(group)} for arm64.",
        )


RULE = Rule(
    "wrong-arch",
    summary="The file that would be opened has no arm64 code.",
    cause="A cross-build compiled for its Intel host, or a prebuilt Intel library was copied in. "
    "Rosetta translates whole processes, so an arm64 Python, JVM or Node never loads it.",
    severity="An error for a file that would be opened, and whenever an artifact claims Apple "
    "Silicon and has no arm64 code at all. A warning for an Intel-only extra beside a core that "
    "loads. A note when an arm64 counterpart serves instead.",
    remedy="Build every part for arm64, or join both builds with `lipo -create`.",
    check=_check,
)
