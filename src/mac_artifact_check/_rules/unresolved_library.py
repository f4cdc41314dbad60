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
        f"{who(group, 'loads', 'load')} only after another file has been loaded",
        "Add an rpath that reaches each library, so that the order no longer matters.",
        details=(Detail("links", listing(link for fault in group for link in fault.data)),),
    )


RULE = Rule(
    "unresolved-library",
    summary="An `@rpath`, `@loader_path` or relative link leads nowhere once installed.",
    cause="The library was not shipped, the rpaths name build folders, or the link was worked "
    "out for the archive's layout and the installer moves the file (as pip does with `.data/`).",
    severity="An error when a file that is sure to be opened has the link, when the artifact "
    "ships the library somewhere else, or when nothing in the package loads. A warning for an "
    "optional part, and when a requirement that was not given probably holds the library. A note "
    "when a library loaded earlier has that install name.",
    remedy="Point the link at where the library is installed, and sign again. Give the packages "
    "that hold linked libraries with `--with` or `--fetch-dependencies`.",
    check=_check,
)
