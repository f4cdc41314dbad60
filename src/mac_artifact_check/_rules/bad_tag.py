from collections.abc import Iterator, Sequence
from typing import Any

from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.wheel_info import contradicting_tags
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import Usage
from mac_artifact_check._remedy.edits import Retag
from mac_artifact_check._rules.binaries.retag import as_named, for_apple_silicon_only
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._text import listing


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    if inspection.package.claims.bad_tag:
        yield _never_picked(inspection)
    elif inspection.ecosystem.built_per_python:
        yield from _contradicted(inspection)
    if inspection.package.claims.universal:
        yield from _not_universal(inspection)


def _never_picked(inspection: Inspection) -> Fault[Explanation]:
    claims, name = inspection.package.claims, inspection.package.origin.name
    right = claims.right_tag
    words = Explanation(
        f"no installer on Apple Silicon picks it: {claims.bad_tag}",
        f"Publish it as {right}." if right else "Name the platform as installers do.",
    )
    edits = []
    if inspection.ecosystem.built_per_python:
        edits.append(Retag((), name, right))
        words = words._replace(users_get="a build from source, or no matching distribution")
        if right.rpartition("-")[2] not in name:
            prevention = "To prevent it, set MACOSX_DEPLOYMENT_TARGET to 11.0 or a later N.0."
            words = words._replace(prevention=prevention)
    return inspection.package_fault(RULE.id, ("never picked",), words, edits=tuple(edits))


def _contradicted(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    if recorded := contradicting_tags(inspection.package):
        words = Explanation(
            f"its WHEEL file says {listing(recorded.tags)}, which is not what its name says",
            "Have the build write the right tag, rather than renaming the wheel afterwards.",
            users_get="a complaint from `pip check`, and a new install at every `uv sync`",
            prevention="To prevent it, change a wheel's tags only with `wheel tags`.",
        )
        edits = as_named(inspection)
        fits = recorded.fit_apple_silicon
        doubts = (PackingDoubt.TAGS_BOTH_FIT if fits else PackingDoubt.TAGS_DIFFER,)
        yield inspection.package_fault(RULE.id, ("WHEEL file",), words, doubts=doubts, edits=edits)


def _not_universal(inspection: Inspection) -> Iterator[Fault[None]]:
    files = inspection.prediction.files
    if any(file.macho and "x86_64" in file.macho.architectures for file in files):
        return
    cause, doubts = ("not universal",), (PackingDoubt.ONLY_INTEL_SUFFERS,)
    thin = list(filter(runs_on_mac, files))
    # Intel users lose nothing by a narrower tag if the package cannot work without these files.
    is_needed = any(inspection.file_usage(file) is Usage.CERTAIN for file in thin)
    edits = for_apple_silicon_only(inspection) if is_needed else ()
    for file in thin:
        yield inspection.fault(
            RULE.id, file, _explain_thin, None, cause, doubts=doubts, routes=(), edits=edits
        )


def _explain_thin(group: Sequence[Fault[None]]) -> Explanation:
    return Explanation(
        f"it claims Intel Macs too, but {who(group, 'has', 'have')} only arm64 code",
        "Name it arm64, or build for both architectures.",
    )


RULE = Rule(
    "bad-tag",
    summary="The platform tag is one that no Mac installer accepts, or does not fit the contents.",
    cause="Installers match tags exactly. pip accepts `macosx_11_0_arm64`, but neither `10_9` nor "
    "`11_1` there. npm's `cpu` must say `arm64`, and conda's subdir `osx-arm64`.",
    severity="An error if no installer accepts it. A warning if a universal artifact has no Intel "
    "code. If the WHEEL file inside a wheel disagrees with its name, that is a note, or a warning "
    "when the file has no tag for Apple Silicon.",
    remedy="Correct the tag. `wheel tags` rewrites a wheel's name and metadata together.",
    check=_check,
)
