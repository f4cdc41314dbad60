from collections.abc import Iterator, Sequence
from typing import Any

from mac_artifact_check._doubts.links import LinkDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._rules.links.faults import link_faults
from mac_artifact_check._text import listing


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    yield from link_faults(inspection, RULE.id, fixed=False)
    for load in inspection.prediction.loads:
        if load.presumed:
            yield inspection.fault(
                RULE.id,
                load.entry.file,
                _explain_order,
                list(load.presumed),
                ("presumed",),
                doubts=(LinkDoubt.LOADED_EARLIER,),
                routes=(),
            )


def _explain_order(group: Sequence[Fault[list[str]]]) -> Explanation:
    return Explanation(
        f"{who(group, 'loads', 'load')} only if another file was loaded first",
        "Add each library's folder to the file's rpaths (the folders that it searches), so that "
        "the order no longer matters.",
        details=(Detail("links to", listing(link for fault in group for link in fault.data)),),
    )


RULE = Rule(
    "unresolved-library",
    summary="A binary looks for a library at a relative path, and does not find it after "
    "installation.",
    cause="The library was left out, the folders that the file searches (its rpaths) are the "
    "build machine's, or the installer moves the file. Users see `Library not loaded: "
    "@rpath/...`.",
    severity="An error, or a warning when the part is optional or the library is probably in a "
    "package that is not part of the check.",
    remedy="Change the link to lead to the installed library. Add packages that hold your "
    "libraries to the check with `--with` or `--fetch-dependencies`.",
    check=_check,
)
