from collections.abc import Iterator, Sequence

from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.cpython.plan import WheelPlan
from mac_artifact_check._loaders.plan import Usage
from mac_artifact_check._remedy.edits import Retag
from mac_artifact_check._rules.binaries.retag import for_one_python
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who


def _check(inspection: Inspection) -> Iterator[Fault[list[str]]]:
    if not isinstance(plan := inspection.plan, WheelPlan):
        return
    for builds in plan.modules.values():
        native = [build for build in builds if build.file.arm64]
        if not native or any(build.any_python for build in native):
            continue
        served = {build.python for build in native}
        if unserved := [f"3.{minor}" for minor in plan.pythons if minor not in served]:
            doubts = {
                PackingDoubt.SOURCE_TWIN: plan.has_source_fallback(native[0]),
                PackingDoubt.OTHER_PYTHONS_BUILT: len(native) > 1,
            }
            held = tuple(doubt for doubt, holds in doubts.items() if holds)
            file = native[0].file
            # A narrower tag takes the wheel from some users, so it must be of no use to them.
            is_needed = not held and inspection.file_usage(file) > Usage.OPTIONAL
            edits = _narrower_tag(inspection, plan) if is_needed else ()
            yield inspection.fault(RULE.id, file, _explain, unserved, doubts=held, edits=edits)


def _narrower_tag(inspection: Inspection, plan: WheelPlan) -> tuple[Retag, ...]:
    """The tag for the one Python that all the modules were built for, if there is one."""
    builds = (build for builds in plan.modules.values() for build in builds if build.file.arm64)
    match list({build.python for build in builds if not build.any_python}):
        case [str(minor)] if minor in plan.pythons:
            return for_one_python(inspection, minor)
    return ()


def _explain(group: Sequence[Fault[list[str]]]) -> Explanation:
    pythons = ", ".join(dict.fromkeys(python for fault in group for python in fault.data))
    return Explanation(
        f"pip installs this wheel for Python {pythons}, but {who(group, 'is', 'are')} named for "
        "another Python and cannot be imported there",
        "Tag the wheel for the Python that built it, or build for the stable ABI and name the "
        "module .abi3.so.",
        users_see="ModuleNotFoundError",
        prevention="To prevent it, declare the extension to the build backend, which then "
        "picks the tag (setuptools: ext_modules, with py_limited_api for abi3).",
    )


RULE = Rule(
    "wrong-python-abi",
    summary="A compiled module is built for one Python, but the wheel installs on others too.",
    cause="Only Python 3.12 imports a file that ends in `.cpython-312-darwin.so`. If the wheel is "
    "tagged `py3`, `abi3` or `cp311`, pip installs it for other Pythons, which do not see it.",
    severity="An error. A warning if the wheel also has the module in pure Python, or built for "
    "several Pythons. Pythons that `Requires-Python` rules out do not count.",
    remedy="Build one wheel for each Python, or one for the stable ABI.",
    check=_check,
)
