from collections.abc import Iterator

from mac_artifact_check._doubts.requirements import RequirementDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.wheel import metadata_member
from mac_artifact_check._formats.wheel_needs import meant_for_mac_in_vain
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule


def _check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    """Only what needs no index. The pipeline reads index pages for `requirements.supply`."""
    wheel = inspection.package
    member = metadata_member(wheel) if inspection.ecosystem.built_per_python else None
    if not member or b"aarch64" not in wheel.read_member(member):
        return
    for name, line in meant_for_mac_in_vain(wheel).items():
        words = Explanation(
            f"it requires {name} on a Mac whose processor is aarch64, but a Mac calls it arm64",
            "Write `platform_machine == 'arm64'` in the marker.",
            (Detail("requires", line),),
            users_get=f"an installation without {name}",
        )
        doubts = (RequirementDoubt.MAY_DO_WITHOUT,)
        yield inspection.package_fault(RULE.id, (name, "marker"), words, doubts=doubts)


RULE = Rule(
    "missing-dependency",
    summary="A package that is required has no file that installs on Apple Silicon.",
    cause="The required project publishes wheels only for other platforms, or the range of "
    "versions leaves out those that have a Mac wheel. Tests on Linux never notice. A wheel's "
    "requirements are looked up only with `--fetch-dependencies`.",
    severity="An error when other platforms get a wheel and a Mac gets nothing. A warning when a "
    "Mac must compile it, when only an extra or some of the Pythons are affected, or when a marker "
    "asks for a Mac with `aarch64`. A note when it is published only as source, or when only an "
    "older version has a Mac wheel.",
    remedy="Require a version or a replacement that has an Apple Silicon wheel, or leave the "
    "requirement out on Apple Silicon with a marker.",
    check=_check,
)
