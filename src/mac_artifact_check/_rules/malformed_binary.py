from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import Usage
from mac_artifact_check._macho.facts import Defect, FileType
from mac_artifact_check._macos.defects import Refusal, refusal
from mac_artifact_check._model import Detail, Finding, Severity
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import files_of, it, operands, script, who
from mac_artifact_check._text import shell_word
from mac_artifact_check._versions import FIRST_ARM64

_RELINK = "Link it again with a current Apple linker, and let no other tool rewrite it."
_ADVICE = {
    "duplicate-rpath": "Remove the repeated rpath.",
    "duplicate-link": "Name the library once on the link line.",
    "no-uuid": "Link without -no_uuid (Go: use 1.24 or later).",
    "no-links": "Link with -lSystem, and without -dead_strip_dylibs.",
    "string-pool-alignment": "Strip and edit it with Apple's tools, not LLVM's or rustc's.",
}
_RPATH_PREVENTION = (
    "To prevent it, set the rpath in one place: LDFLAGS, CMAKE_INSTALL_RPATH or install_rpath."
)


def _check(subject: Subject) -> Iterator[Finding]:
    yield from _damaged(subject)
    yield from _linked_bundles(subject)
    for group in subject.group(RULE.id, _defects(subject)):
        yield _defect_finding(subject, group)


def _damaged(subject: Subject) -> Iterator[Finding]:
    faults = [
        Fault(file, subject.weigh(subject.file_usage(file)), (file.macho.damage,), None)
        for file in subject.prediction.files
        if file.macho and file.macho.damage
    ]
    for group in subject.group(RULE.id, faults):
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'is', 'are')} damaged: {group[0].cause[0]}",
            details=(Detail("users see", "slice is not valid mach-o file, or a crash"),),
            advice=f"Build {it(group)} again, and see that no later step cuts or rewrites a file.",
        )


def _linked_bundles(subject: Subject) -> Iterator[Finding]:
    faults = [
        Fault(file, subject.weigh(subject.file_usage(file)), ("linked bundle",), None)
        for file in subject.prediction.files
        if runs_on_mac(file)
        and any(file.path in x.refused for x in subject.prediction.loads_of(file))
    ]
    for group in subject.group(RULE.id, faults):
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'is', 'are')} linked to, but not built as a dylib",
            details=(Detail("users see", "cannot link against bundle"),),
            advice=f"Build {it(group)} with -dynamiclib (CMake: SHARED, not MODULE).",
        )


def _defects(subject: Subject) -> Iterator[Fault[tuple[Defect, Refusal]]]:
    for file in filter(runs_on_mac, subject.prediction.files):
        assert file.arm64
        executable = file.arm64.file_type is FileType.EXECUTABLE
        for defect in file.arm64.defects:
            sdk = file.arm64.sdk or FIRST_ARM64
            verdict = refusal(defect.kind, defect.detail, sdk, executable=executable)
            severity: Severity = "note"
            macos = verdict.refused_on or verdict.suspected_on
            if macos:
                usage = subject.file_usage(file)
                sure = verdict.refused_on or usage is Usage.FOREIGN
                severity = subject.weigh(usage if sure else Usage.OPTIONAL, macos)
            yield Fault(file, severity, (defect.kind,), (defect, verdict), macos)


def _defect_finding(subject: Subject, group: Sequence[Fault[tuple[Defect, Refusal]]]) -> Finding:
    (defect, verdict), image = group[0].data, group[0].file.arm64
    assert image
    outcome = f"{who(group, 'has', 'have')} a flaw that dyld tolerates at this SDK"
    sdk = image.sdk or FIRST_ARM64
    details = [Detail("SDK", str(sdk) if sdk.major else "0, which dyld takes for the newest")]
    if group[0].macos:
        refused = who(group, "is", "are") if verdict.refused_on else who(group, "may be", "may be")
        outcome = f"{refused} refused by macOS"
        details.append(Detail("users see", verdict.message))
    if group[0].macos and not verdict.refused_on:
        details.append(Detail("decided by", "a run on that macOS: the refusal is only reported"))
    fix = script(subject, _ADVICE.get(defect.kind, _RELINK))
    if defect.kind == "duplicate-rpath":
        commands = (line for file in files_of(group) for line in _distinct_rpaths(file))
        fix = script(subject, _ADVICE[defect.kind], commands, sign=files_of(group))
        fix["prevention"] = _RPATH_PREVENTION
    message = f"{outcome}: {verdict.problem}"
    return subject.finding(RULE.id, group, message=message, details=tuple(details), **fix)


def _distinct_rpaths(file: File) -> Iterator[str]:
    """An rpath can only be added last, so those after a repeated one go and come back too."""
    rpaths, operand = Counter(file.arm64.rpaths if file.arm64 else ()), operands([file])
    for rpath in map(shell_word, dropwhile(lambda rpath: rpaths[rpath] == 1, rpaths)):
        # Apple's tool deletes one copy a call, and LLVM's all.
        yield f"while install_name_tool -delete_rpath {rpath} {operand} 2>/dev/null; do :; done"
        yield f"install_name_tool -add_rpath {rpath} {operand}"


RULE = Rule(
    "malformed-binary",
    summary="dyld or the kernel refuses the file's structure.",
    cause="From macOS 15.4 dyld validates libraries, and 26 and 27 are stricter again. Most "
    "checks apply only to files that record a recent SDK, and an SDK of 0 counts as the newest. "
    "So a file may load on 15.3 and fail on 15.4, or start failing after a mere rebuild.",
    severity="An error when a macOS in the gate refuses the file, a warning when another does or "
    "a refusal is only reported, and a note when dyld tolerates the flaw at this SDK.",
    remedy="Remove a repeated rpath with `install_name_tool`. Most other flaws come from an old "
    "or third-party linker or strip tool, and need a new link.",
    check=_check,
)
