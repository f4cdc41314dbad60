from collections.abc import Iterator
from functools import cache

from mac_artifact_check._loaders.cpython.extensions import admitted_pythons
from mac_artifact_check._loaders.cpython.plan import WheelPlan
from mac_artifact_check._loaders.plan import Usage
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import who


def _faults(subject: Subject, plan: WheelPlan) -> Iterator[Fault[list[str]]]:
    admitted = cache(admitted_pythons)  # it may parse the metadata
    for builds in plan.modules.values():
        native = [build for build in builds if build.file.arm64]
        if not native or any(build.any_python for build in native):
            continue
        served = {build.python for build in native}
        if not (unserved := [f"3.{v}" for v in admitted(subject.package) if v not in served]):
            continue
        file = native[0].file
        usage = subject.file_usage(file)
        # Builds for several Pythons show that the others were left out knowingly.
        if usage is not Usage.FOREIGN and (len(native) > 1 or plan.has_source_fallback(native[0])):
            usage = subject.declared_usage(file) or Usage.OPTIONAL
        yield Fault(file, subject.weigh(usage), (), unserved)


def _check(subject: Subject) -> Iterator[Finding]:
    if not isinstance(subject.plan, WheelPlan):
        return
    for group in subject.group(RULE.id, _faults(subject, subject.plan)):
        pythons = ", ".join(dict.fromkeys(python for fault in group for python in fault.data))
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'has', 'have')} the wrong suffix for Python {pythons}, "
            "where this wheel installs",
            details=(Detail("users see", "ModuleNotFoundError"),),
            advice="Tag the wheel for the Python that built it, or build for the stable ABI and "
            "name the module .abi3.so.",
            prevention="To prevent it, declare the extension to the build backend, which then "
            "picks the tag (setuptools: ext_modules, with py_limited_api for abi3).",
        )


RULE = Rule(
    "wrong-python-abi",
    summary="An extension's suffix is for another Python than the wheel's tag admits.",
    cause="Python imports only its own suffix, `.abi3.so` and `.so`. A module named "
    "`.cpython-312-darwin.so` in a `py3`, `abi3` or `cp311` wheel is invisible to the others.",
    severity="An error, unless the wheel has builds of the module for several Pythons or a "
    "pure-Python twin: then a warning. `Requires-Python` narrows the Pythons that count.",
    remedy="Build one wheel for each Python, or one for the stable ABI.",
    check=_check,
)
