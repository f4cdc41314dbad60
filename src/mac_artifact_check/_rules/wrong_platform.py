from collections.abc import Iterator, Sequence

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._loaders.unpacking import flattened_symlink_target
from mac_artifact_check._remedy.edits import Copy
from mac_artifact_check._rules.binaries.unloadable import unloadable_files
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import it, who

_FLATTENED = "a symlink flattened into a text file"
_ADVICE = {
    _FLATTENED: "Put a real copy in its place, since the installer makes no symlinks.",
    Content.LFS_POINTER.value: "Run `git lfs pull` first, or give actions/checkout `lfs: true`.",
}


def _is_not_for_macos(file: File) -> bool:
    return not file.macho or file.arm64 is not None


def _check(inspection: Inspection) -> Iterator[Fault[str]]:
    programs = {e.file.path for e in inspection.plan.entries if e.role is Role.EXECUTABLE}
    for file, routes in unloadable_files(inspection, _is_not_for_macos):
        nature, edits = file.content.value, []
        if file.arm64:
            nature = f"built for {' and '.join(file.arm64.platforms)}"
        elif real := flattened_symlink_target(inspection.plan, file):
            nature = _FLATTENED
            edits.append(Copy(*inspection.locate(file.member), inspection.locate(real.member)[1]))
        seen = _error_message(file, is_program=file.path in programs)
        yield inspection.fault(
            RULE.id, file, _explain, seen, (nature,), routes=routes, edits=tuple(edits)
        )


def _error_message(file: File, *, is_program: bool) -> str:
    if file.arm64:
        return f"incompatible platform (have '{file.arm64.platforms[0]}', need 'macOS')"
    if file.name.endswith((".pyd", "-gnu.so", "-musl.so")):
        return "ModuleNotFoundError"
    return "cannot execute binary file" if is_program else "slice is not valid mach-o file"


def _explain(group: Sequence[Fault[str]]) -> Explanation:
    (nature,) = group[0].cause
    rebuild = f"Build {it(group)} for macOS, and publish a separate package for each platform."
    return Explanation(
        f"{who(group, 'is', 'are each')} {nature}, so macOS cannot load {it(group)}",
        _ADVICE.get(nature, rebuild),
        users_see=group[0].data,
    )


RULE = Rule(
    "wrong-platform",
    summary="A file that a Mac would open is not macOS code.",
    cause="It is a Linux, Windows or iOS binary, a Git LFS pointer, or a symlink that was turned "
    "into a text file. Users see `slice is not valid mach-o file`.",
    severity="An error, or a warning when nothing seems to open the file. A note when the package "
    "opens it only on another platform.",
    remedy="Ship a macOS build under that name. Do not tag a wheel `any` if it suits only one "
    "platform.",
    check=_check,
)
