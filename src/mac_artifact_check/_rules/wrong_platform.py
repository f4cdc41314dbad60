from collections.abc import Iterator
from posixpath import dirname, join, normpath

from mac_artifact_check._formats.members import MAX_PATH, MAX_SYMLINKS
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.refused import refused_files
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import it, operands, script, who

_FLATTENED = "a symlink flattened into a text file"
_ADVICE = {
    _FLATTENED: "This installer makes no symlinks: put a real copy in its place.",
    Content.LFS_POINTER.value: "Run git lfs pull before building (actions/checkout: lfs: true).",
}


def _is_not_for_macos(file: File) -> bool:
    return not file.macho or file.arm64 is not None


def _symlink_target(subject: Subject, file: File) -> File | None:
    """The binary that a chain of flattened symlinks stood for."""
    tree = subject.plan.tree
    for _ in range(MAX_SYMLINKS):
        if file.content is not Content.OTHER or file.size > MAX_PATH:
            break
        text = subject.package.read_member(file.member).decode(errors="replace").strip()
        target = tree.find(normpath(join(dirname(file.path), text))) if text else None
        if not target or not tree.owns(target):
            return None
        file = target
    return file if file.macho else None


def _nature(subject: Subject, file: File) -> str:
    if file.arm64:
        return f"built for {' and '.join(file.arm64.platforms)}"
    in_package = file.path in subject.package.files
    return _FLATTENED if in_package and _symlink_target(subject, file) else file.content.value


def _check(subject: Subject) -> Iterator[Finding]:
    faults = [
        Fault(file, severity, (_nature(subject, file),), None)
        for file, severity in refused_files(subject, _is_not_for_macos)
    ]
    for group in subject.group(RULE.id, faults):
        first, (nature,) = group[0].file, group[0].cause
        message = f"{who(group, 'is', 'are each')} {nature}"
        if group[0].severity == "note":
            message += f"; a Mac does not need {it(group)}"
            yield subject.finding(RULE.id, group, message=message)
            continue
        seen = "slice is not valid mach-o file"
        if any(e.file is first and e.role is Role.EXECUTABLE for e in subject.plan.entries):
            seen = "cannot execute binary file"
        if first.arm64:
            seen = f"incompatible platform (have '{first.arm64.platforms[0]}', need 'macOS')"
        elif first.name.endswith((".pyd", "-gnu.so", "-musl.so")):
            seen = "ModuleNotFoundError"
        targets = [
            (_symlink_target(subject, f.file), f.file) for f in group if nature == _FLATTENED
        ]
        copies = (f"cp {operands([real, link])}" for real, link in targets if real)
        rebuild = f"Build {it(group)} for macOS, and tag each artifact with its platform."
        yield subject.finding(
            RULE.id,
            group,
            message=f"{message}, so macOS cannot load {it(group)}",
            details=(Detail("users see", seen),),
            **script(subject, _ADVICE.get(nature, rebuild), copies),
        )


RULE = Rule(
    "wrong-platform",
    summary="The file that would be opened is not macOS code.",
    cause="It is a Linux, Windows or iOS binary; a Git LFS pointer that was never replaced by "
    "its file; or a symlink that the archive or the installer turned into a text file.",
    severity="An error for a file that a Mac would pick. A warning when nothing seems to open "
    "it. A note for another platform's file that the package picks only there.",
    remedy="Ship a macOS build under that name, and do not tag a one-platform wheel `any`.",
    check=_check,
)
