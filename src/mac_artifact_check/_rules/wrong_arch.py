from collections.abc import Iterator, Sequence
from functools import partial

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._remedy.edits import Copy
from mac_artifact_check._rules.binaries.unloadable import unloadable_files
from mac_artifact_check._rules.core.build_advice import build_advice
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import it, who
from mac_artifact_check._text import listing


def _lacks_arm64(file: File) -> bool:
    return bool(file.macho and file.macho.architectures) and not any(
        name.startswith("arm64") for name in _architectures(file)
    )


def _architectures(file: File) -> tuple[str, ...]:
    return file.macho.architectures if file.macho else ()


def _check(inspection: Inspection) -> Iterator[Fault[File]]:
    explain = partial(_explain, inspection.ecosystem.arch_check)
    for file, routes in unloadable_files(inspection, _lacks_arm64):
        edits = _replacement(inspection, file)
        yield inspection.fault(RULE.id, file, explain, file, routes=routes, edits=edits)
    for file in inspection.prediction.files:
        if file.image and file.image.architecture == "arm64e":
            doubts = (BinaryDoubt.ARM64E,)
            yield inspection.fault(RULE.id, file, _explain_arm64e, file, ("arm64e",), doubts=doubts)


def _replacement(inspection: Inspection, file: File) -> tuple[Copy, ...]:
    """An arm64 build of a library may take its place, where no Intel Mac needs the one there."""
    claims = inspection.package.claims
    only_arm64 = (
        claims.arm64 and not claims.universal and len({t.platform for t in claims.targets}) == 1
    )
    if not (only_arm64 and file.name.endswith(".dylib")):
        return ()
    return (Copy(*inspection.locate(file.member), file.name, outside=True),)


def _explain(arch_check: str, group: Sequence[Fault[File]]) -> Explanation:
    first = group[0].data
    have = listing(name for fault in group for name in _architectures(fault.data))
    message = f"{who(group, 'has', 'have')} {have} code and none for arm64"
    seen = f"incompatible architecture (have '{','.join(_architectures(first))}', need 'arm64')"
    if first.image and first.image.file_type is FileType.EXECUTABLE:
        seen = "Bad CPU type in executable (unless they have installed Rosetta)"
    if component := group[0].component:
        advice = f"Use a release of {component} that has an arm64 Mac build."
        return Explanation(message, advice, users_see=seen)
    advice = f"Build {it(group)} for arm64, or for both architectures."
    prevention = f"{build_advice(first).architecture} {arch_check}".strip()
    return Explanation(message, advice, users_see=seen, prevention=prevention)


def _explain_arm64e(group: Sequence[Fault[File]]) -> Explanation:
    message = f"{who(group, 'has', 'have')} only arm64e code, which macOS may refuse"
    return Explanation(message, f"Build {it(group)} for arm64.")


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
