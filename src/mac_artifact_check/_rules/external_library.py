from collections.abc import Iterator

from mac_artifact_check._model import Finding
from mac_artifact_check._rules.link_findings import link_findings
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Subject


def _check(subject: Subject) -> Iterator[Finding]:
    return link_findings(subject, RULE.id, fixed=True)


RULE = Rule(
    "external-library",
    summary="A binary links a fixed path that a clean Mac does not have.",
    cause="The linker recorded where it found the library on the build machine: under Homebrew, "
    "Nix, conda or a home folder. Tests pass there, because the library is there too.",
    severity="An error when a module reaches the link, or when nothing that the package's code "
    "names can load. A warning for a plug-in or side tool. A note when `external-libraries` lists "
    "the library, or when dyld falls back to the system's copy, as it does for files built with "
    "an SDK below 14.",
    remedy="Ship the library and link it from `@loader_path`, link the system's copy, or link "
    "statically. For wheels, `delocate-wheel` does the first.",
    check=_check,
)
