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
    names = (name for fault in group for name in _architectures(fault.data))
    have = listing(f"Intel ({name})" if name == "x86_64" else name for name in names)
    message = f"{who(group, 'has', 'have')} {have} code and none for Apple Silicon (arm64)"
    seen = f"incompatible architecture (have '{','.join(_architectures(first))}', need 'arm64')"
    images = (fault.data.image for fault in group)
    if all(image and image.file_type is FileType.EXECUTABLE for image in images):
        seen = "Bad CPU type in executable (unless they have installed Rosetta)"
    if component := group[0].component:
        advice = f"Use a release of {component} that has an arm64 Mac build."
        return Explanation(message, advice, users_see=seen)
    advice = f"Build {it(group)} for arm64, or for both architectures."
    prevention = f"{build_advice(first).architecture} {arch_check}".strip()
    return Explanation(message, advice, users_see=seen, prevention=prevention)


def _explain_arm64e(group: Sequence[Fault[File]]) -> Explanation:
    return Explanation(
        f"{who(group, 'has', 'have')} only arm64e code, a variant of arm64 that macOS may refuse "
        "from anyone but Apple",
        f"Build {it(group)} for arm64.",
    )


RULE = Rule(
    "wrong-arch",
    summary="A file that a Mac would open has no code for Apple Silicon (arm64).",
    cause="The build compiled for Intel, or a prebuilt Intel library was copied in. Rosetta does "
    "not help, since an arm64 Python, JVM or Node cannot load Intel code. Users see `incompatible "
    "architecture`.",
    severity="An error, or a warning when the package may work without the file. A note when the "
    "package has an arm64 build of it too.",
    remedy="Build every part for arm64, or join both builds with `lipo -create`.",
    check=_check,
)
