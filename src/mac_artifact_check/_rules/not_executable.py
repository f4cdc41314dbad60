import stat
from collections.abc import Iterator

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import Role, Usage
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import files_of, operands, script, who

_PIP_ONLY = "its mode lacks the regular-file bit, so pip drops the exec bit and uv keeps it"


def _faults(subject: Subject) -> Iterator[Fault[None]]:
    for entry in subject.plan.entries:
        file = entry.file
        if entry.role is not Role.EXECUTABLE or not file.arm64 or file.mode is None:
            continue
        if not file.mode & 0o111:
            doubt = subject.plan.made_executable(file)
        elif _pip_ignores_mode(subject, file):
            doubt = _PIP_ONLY
        else:
            continue
        usage = subject.usage(entry)
        if doubt and usage is not Usage.FOREIGN:
            usage = subject.declared_usage(file) or Usage.OPTIONAL
        yield Fault(file, subject.weigh(usage), (doubt,), None)


def _pip_ignores_mode(subject: Subject, file: File) -> bool:
    return subject.package.format == "wheel" and not stat.S_ISREG(file.mode or 0)


def _check(subject: Subject) -> Iterator[Finding]:
    for group in subject.group(RULE.id, _faults(subject)):
        (doubt,) = group[0].cause
        mode = Detail("mode", f"{(group[0].file.mode or 0) & 0o777:04o}")
        depends = [Detail("however", doubt)] if doubt else []
        chmod = f"chmod +x {operands(files_of(group))}"
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'is a program', 'are programs')} installed without an exec bit",
            details=(mode, *depends, Detail("users see", "Permission denied")),
            **script(subject, "Set the bit before packing.", [chmod]),
            prevention="To prevent it, pass binaries between jobs in a tar file: "
            "actions/upload-artifact drops file modes.",
        )


RULE = Rule(
    "not-executable",
    summary="A program is packed without its exec bit.",
    cause="The file passed through something that drops modes, such as a workflow artifact or a "
    "Windows machine. Libraries need no exec bit.",
    severity="An error; a warning when the package's own code or install script may set the bit. "
    "Bare downloads carry no mode and are never reported.",
    remedy="Run `chmod +x` on it just before packing.",
    check=_check,
)
