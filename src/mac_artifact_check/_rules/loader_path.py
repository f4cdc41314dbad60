from collections.abc import Iterator

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.wheels.code import code_faults


def _check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    yield from code_faults(inspection, RULE.id)
    if inspection.ecosystem.on_class_path:  # the JVM's model is slow to import
        from mac_artifact_check._rules.jars import paths

        yield from paths.check(inspection)


RULE = Rule(
    id="loader-path",
    summary="The arm64 library is in the jar or wheel, but not where its loader looks",
    cause=(
        "A jar's loader builds a resource path from `os.name` and `os.arch`, which are `Mac OS X` "
        "and `aarch64` on Apple Silicon. A wheel's Python code builds one from "
        "`platform.machine()`, which is `arm64`. The build put the library under another spelling, "
        "or in another folder. Either spelling can be right: the loader's own code decides."
    ),
    severity=(
        "An error when the same evaluation finds the library for an Intel Mac or for Linux, or "
        "when a wheel's import succeeds once the file is moved. A warning when nothing confirms "
        "it, when the loader carries on without the library, or for a function or a bundled "
        "dependency that may never be used."
    ),
    remedy=(
        "Have the build put the library at the path that the loader asks for, or teach the "
        "loader the path that the build uses."
    ),
    check=_check,
)
