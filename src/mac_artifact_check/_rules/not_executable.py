from collections.abc import Iterator, Sequence

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._model import Detail
from mac_artifact_check._remedy.edits import Chmod
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who


def _check(inspection: Inspection) -> Iterator[Fault[File]]:
    plan = inspection.plan
    for entry in plan.entries:
        file = entry.file
        if entry.role is Role.EXECUTABLE and file.arm64 and plan.lacks_exec_bit(file):
            routes = (inspection.route(entry, plan.exec_bit_doubt(file)),)
            edits = (Chmod(*inspection.locate(file.member)),)
            yield inspection.fault(RULE.id, file, _explain, file, routes=routes, edits=edits)


def _explain(group: Sequence[Fault[File]]) -> Explanation:
    return Explanation(
        f"{who(group, 'is a program', 'are programs')} installed without an exec bit",
        "Set the bit before packing.",
        details=(Detail("mode", f"{(group[0].data.mode or 0) & 0o777:04o}"),),
        users_see="Permission denied",
        prevention="To prevent it, pass binaries between jobs in a tar file: "
        "actions/upload-artifact drops file modes.",
    )


RULE = Rule(
    "not-executable",
    summary="A program is packed without its exec bit.",
    cause="The file passed through something that drops modes, such as a workflow artifact or a "
    "Windows machine. Libraries need no exec bit.",
    severity="An error; a warning when the package's own code or install script may set the bit, "
    "or for a wheel's side program that none of its code runs or names. "
    "Bare downloads carry no mode and are never reported.",
    remedy="Run `chmod +x` on it just before packing.",
    check=_check,
)
