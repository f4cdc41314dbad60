from collections.abc import Iterator, Sequence

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._model import Detail
from mac_artifact_check._remedy.edits import Chmod
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import it, who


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
        f"{who(group, 'is a program', 'are programs')} that will be installed without permission "
        "to run (no exec bit)",
        f"Run `chmod +x` on {it(group)} just before packing.",
        details=(Detail("mode", f"{(group[0].data.mode or 0) & 0o777:04o}"),),
        users_see="Permission denied",
        prevention="To prevent it, pass binaries between jobs in a tar file, since "
        "actions/upload-artifact drops file modes.",
    )


RULE = Rule(
    "not-executable",
    summary="A program is packed without permission to run (its exec bit).",
    cause="The file passed through something that drops file modes, such as a workflow artifact "
    "or a Windows machine. Users see `Permission denied`.",
    severity="An error, or a warning when the package's own code may set the bit or never "
    "mentions the program. A download that is a single file has no mode, and is never reported.",
    remedy="Run `chmod +x` on it just before packing.",
    check=_check,
)
