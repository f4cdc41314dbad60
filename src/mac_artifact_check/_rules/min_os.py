from collections.abc import Iterator

from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._model import Detail, Finding, Severity
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import listing, who
from mac_artifact_check._versions import MacOS, MacOSRange

_SEEN = Detail("users see", "a `Symbol not found` error, if the code uses what their macOS lacks")
_DECIDED = Detail("decided by", "a run on the older macOS; --min-macos makes it an error")


def _faults(subject: Subject) -> Iterator[Fault[MacOS]]:
    claimed, stated = subject.package.claims.min_macos, subject.settings.min_macos
    for file in filter(runs_on_mac, subject.prediction.files):
        minos = file.arm64 and file.arm64.minos
        if not minos or minos <= subject.claimed.first:
            continue
        severity: Severity = "note"
        if stated and minos > subject.gate.first:
            severity = subject.weigh(subject.file_usage(file))
        elif minos.major > (claimed or subject.gate.first).major:
            severity = "warning"
        yield Fault(file, severity, (), minos)


def _check(subject: Subject) -> Iterator[Finding]:
    for group in subject.group(RULE.id, _faults(subject)):
        group.sort(key=lambda fault: fault.data, reverse=True)
        newest, floor = group[0].data, subject.claimed.first
        against = f"the artifact claims {floor}"
        if group[0].severity == "error":
            floor, against = subject.gate.first, f"the gate starts at {subject.gate.first}"
        elif not subject.package.claims.min_macos:
            against = "the artifact states no minimum"
        versions = listing(map(str, sorted({fault.data for fault in group})))
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'is', 'are')} built for macOS {versions}, but {against}",
            macos=(MacOSRange(subject.claimed.first, newest.previous()),),
            details=(_SEEN,) if group[0].severity == "error" else (_SEEN, _DECIDED),
            advice=f"Build every part for macOS {floor}, or raise the claim to cover {newest}.",
            prevention="To prevent it, set MACOSX_DEPLOYMENT_TARGET (CMake: "
            "CMAKE_OSX_DEPLOYMENT_TARGET), and bundle no Homebrew builds: they target their host.",
        )


RULE = Rule(
    "min-os",
    summary="A binary is built for a newer macOS than the artifact claims.",
    cause="The compiler targets the build machine's macOS unless told otherwise. dyld does not "
    "refuse such a file, but it may use symbols that older systems lack.",
    severity="A warning for a newer major version and a note for a newer minor one, which a wheel "
    "tag cannot express. An error only against a `--min-macos` that you state.",
    remedy="Set `MACOSX_DEPLOYMENT_TARGET` for every part of the build, or raise the claim.",
    check=_check,
)
