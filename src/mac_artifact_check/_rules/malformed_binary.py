from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._macho.facts import Defect, FileType
from mac_artifact_check._macos.defects import Refusal, refusal
from mac_artifact_check._model import Detail
from mac_artifact_check._remedy import edits
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import it, who
from mac_artifact_check._versions import FIRST_ARM64, MacOS

_RELINK = "Build it again with a current Apple linker, and let no other tool rewrite it."
_ADVICE = {
    "duplicate-rpath": "Remove the repeated rpath (a folder in which it searches for libraries).",
    "duplicate-link": "Give the library to the linker only once.",
    "no-uuid": "Link it without `-no_uuid`. With Go, use version 1.24 or later.",
    "no-links": "Link it with `-lSystem`, and without `-dead_strip_dylibs`.",
    "string-pool-alignment": "Strip and edit it with Apple's tools, not LLVM's or rustc's.",
}
_NO_SDK = "no recorded SDK version, so macOS applies its strictest checks"
_RPATH_PREVENTION = (
    "To prevent it, set the rpath in one place: LDFLAGS, CMAKE_INSTALL_RPATH or install_rpath."
)


class _StructureFlaw(NamedTuple):
    kind: str
    refusal: Refusal
    sdk: MacOS


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    prediction = inspection.prediction
    for file in prediction.files:
        if file.macho and file.macho.damage:
            yield inspection.fault(RULE.id, file, _explain_damage, None, (file.macho.damage,))
        if not runs_on_mac(file):
            continue
        if any(file.path in load.refused for load in prediction.loads_of(file)):
            yield inspection.fault(RULE.id, file, _explain_bundle, None, ("linked bundle",))
        assert file.arm64
        yield from (_flaw(inspection, file, defect) for defect in file.arm64.defects)


def _explain_damage(group: Sequence[Fault[None]]) -> Explanation:
    return Explanation(
        f"{who(group, 'is', 'are')} damaged: {group[0].cause[0]}",
        f"Build {it(group)} again, and check that no later step truncates or rewrites it.",
        users_see="slice is not valid mach-o file, or a crash",
    )


def _explain_bundle(group: Sequence[Fault[None]]) -> Explanation:
    return Explanation(
        f"{who(group, 'is', 'are')} linked as a library, but not built as one",
        f"Build {it(group)} with `-dynamiclib` (CMake: SHARED, not MODULE).",
        users_see="cannot link against bundle",
    )


def _flaw(inspection: Inspection, file: File, defect: Defect) -> Fault[_StructureFlaw]:
    assert file.arm64
    sdk, executable = file.arm64.sdk or FIRST_ARM64, file.arm64.file_type is FileType.EXECUTABLE
    linked = all(load.entry.file is not file for load in inspection.prediction.loads_of(file))
    verdict = refusal(defect.kind, defect.detail, sdk, executable=executable, linked=linked)
    fields: dict[str, Any] = {"doubts": (BinaryDoubt.TOLERATED,), "routes": ()}
    if verdict.refused_on:
        fields = {"macos": verdict.refused_on}
    elif verdict.suspected_on:
        fields = {"macos": verdict.suspected_on, "doubts": (BinaryDoubt.REFUSAL_UNCONFIRMED,)}
    if edit := _edit_for(inspection, file, defect):
        fields["edits"] = (edit, inspection.sign(file))
    flaw = _StructureFlaw(defect.kind, verdict, sdk)
    return inspection.fault(RULE.id, file, _explain_flaw, flaw, (defect.kind,), **fields)


def _explain_flaw(group: Sequence[Fault[_StructureFlaw]]) -> Explanation:
    kind, verdict, sdk = group[0].data
    outcome = f"{who(group, 'has', 'have')} a flaw that macOS tolerates for now"
    if verdict.refused_on:
        outcome = f"{who(group, 'is', 'are')} refused by macOS"
    elif verdict.suspected_on:
        outcome = f"{who(group, 'may be', 'may be')} refused by macOS"
    return Explanation(
        f"{outcome}: {verdict.problem}",
        _ADVICE.get(kind, _RELINK),
        details=(Detail("built with", f"SDK {sdk}" if sdk.major else _NO_SDK),),
        users_see=verdict.message,
        prevention=_RPATH_PREVENTION if kind == "duplicate-rpath" else "",
    )


def _edit_for(inspection: Inspection, file: File, defect: Defect) -> edits.Edit | None:
    assert file.arm64
    place = inspection.locate(file.member)
    return {
        "duplicate-rpath": edits.MergeRpaths(*place, file.arm64.rpaths),
        "duplicate-link": edits.MergeLinks(*place),
        "no-links": edits.AddLink(*place, "/usr/lib/libSystem.B.dylib"),
        "zero-fill-offset": edits.ClearZeroFillOffsets(*place),
        "string-pool-alignment": edits.AlignStringPool(*place),
    }.get(defect.kind)


RULE = Rule(
    "malformed-binary",
    summary="A binary has a flaw in its structure that makes macOS refuse it.",
    cause="macOS 15.4 began to validate libraries, and 26 and 27 are stricter. Most checks apply "
    "only to files built with a recent SDK, so a mere rebuild can start the failures. Users see "
    "messages such as `duplicate LC_RPATH`.",
    severity="An error when a checked macOS refuses the file, a warning when another does or only "
    "bug reports say so, and otherwise a note.",
    remedy="`fix` mends the common flaws. For the rest, build again with Apple's current linker "
    "and strip tool.",
    check=_check,
)
