from collections.abc import Iterator, Sequence

from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.unpacking import clashing_files
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._text import listing


def _check(inspection: Inspection) -> Iterator[Fault[None]]:
    if inspection.ecosystem.on_class_path:  # it is never unpacked whole
        return
    for files in clashing_files(inspection.plan):
        # The file that is unpacked first keeps its name, and `import` heeds letter case.
        hides_module = any(map(inspection.plan.needs_by_name, files[1:]))
        doubts = () if hides_module else (PackingDoubt.CLASH_MAY_BE_UNUSED,)
        for file in files:
            yield inspection.fault(RULE.id, file, _explain, None, doubts=doubts, routes=())


def _explain(group: Sequence[Fault[None]]) -> Explanation:
    return Explanation(
        f"{listing(fault.paths[0] for fault in group)} cannot all be unpacked: "
        "on a Mac, names that differ only in letter case or Unicode form are one file",
        "Give each file a name of its own, or ship only one.",
        users_get="a single file under both names: the last one unpacked",
    )


RULE = Rule(
    "name-collision",
    summary="Two different files have names that a Mac takes for the same.",
    cause="A Mac's disk ignores letter case and how an accented letter is encoded, so one file "
    "overwrites the other. Linux keeps both.",
    severity="An error when it hides a Python module that the wheel imports or lists in `__all__`. "
    "Otherwise a warning, since the file that is lost may never be used.",
    remedy="Rename or drop one of the two.",
    check=_check,
)
