from collections.abc import Iterator

from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.link_findings import link_findings
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import listing, who


def _check(subject: Subject) -> Iterator[Finding]:
    yield from link_findings(subject, RULE.id, fixed=False)
    presumed = [
        Fault(load.entry.file, "note", ("presumed",), name)
        for load in subject.prediction.loads
        for name in load.presumed
    ]
    for faults in subject.group(RULE.id, presumed):
        yield subject.finding(
            RULE.id,
            faults,
            message=f"{who(faults, 'loads', 'load')} only after another file has been loaded",
            details=(Detail("links", listing(fault.data for fault in faults)),),
            advice="Add an rpath that reaches each library, so that the order no longer matters.",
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
