"""missing-artifact, within an npm package: Node finds no addon where it looks on Apple Silicon."""

import re
from collections.abc import Iterator
from posixpath import normpath
from typing import NamedTuple

from mac_artifact_check._formats.metadata import table
from mac_artifact_check._loaders.node import NodePlan
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._platforms import names_mac, names_other_platform
from mac_artifact_check._rules.missing_artifact import NO_CHILD, RULE
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._rules.subject import Subject

_PREBUILD = re.compile(r"prebuilds/[^/]+/[^/]+\.node")
_PICKED = re.compile(r"prebuilds/darwin-(?:[^/]+\+)?arm64[+/]|build/(?:Release|Debug)/[^/]+\.node$")


class _Lack(NamedTuple):
    message: str
    advice: str
    doubt: str = ""
    paths: tuple[str, ...] = ()


def check(subject: Subject) -> Iterator[Finding]:
    if subject.settings.partial or not isinstance(plan := subject.plan, NodePlan):
        return
    causes = {"main": _absent_main, "prebuild": _misnamed_prebuild, NO_CHILD: _absent_child}
    for cause, find in causes.items():
        if lack := find(plan):
            yield Finding(
                rule=RULE.id,
                severity="warning" if lack.doubt else "error",
                artifact=subject.artifact,
                message=lack.message,
                fingerprint=fingerprint(RULE.id, cause),
                paths=lack.paths,
                details=(Detail("a warning as", lack.doubt),) if lack.doubt else (),
                advice=lack.advice,
            )


def _absent_main(plan: NodePlan) -> _Lack | None:
    main = normpath(table(plan.manifest).get("main", ""))
    if not (plan.package.claims.arm64 and main.endswith(".node")) or plan.install_script:
        return None
    if any(file.name == main for file in plan.package.files.values()):
        return None
    return _Lack(
        f"its `main` is {main}, which is not in the package",
        "Copy the arm64 addon in before `npm pack`, and check that `files` lists it.",
    )


def _misnamed_prebuild(plan: NodePlan) -> _Lack | None:
    files = plan.package.files.values()
    built = tuple(file.name for file in files if file.arm64 and _PREBUILD.fullmatch(file.name))
    if "node-gyp-build" not in table(plan.manifest.get("dependencies")):
        return None
    if not built or any(_PICKED.match(file.name) for file in files):
        return None
    return _Lack(
        f"node-gyp-build looks in prebuilds/darwin-arm64, and the arm64 addon is {built[0]}",
        "Name the folder darwin-arm64, or darwin-x64+arm64 for a universal addon.",
        "its install script may compile one instead" if plan.install_script else "",
        built,
    )


def _absent_child(plan: NodePlan) -> _Lack | None:
    for_mac = list(filter(names_mac, table(plan.manifest.get("optionalDependencies"))))
    if not for_mac or plan.has_mac_code or not all(map(names_other_platform, for_mac)):
        return None
    return _Lack(
        f"its optionalDependencies have {for_mac[0]}, and nothing for darwin-arm64",
        "Publish a darwin-arm64 package too, and list it there.",
        "it may build one, or do without",
    )
