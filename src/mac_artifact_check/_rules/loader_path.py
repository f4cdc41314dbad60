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
        "The package's code builds the library's path from the processor's name, which is "
        "`aarch64` in Java and `arm64` in Python. The build used another spelling or folder, so "
        "users see `UnsatisfiedLinkError` or a failed import."
    ),
    severity=(
        "An error if the same code finds the Intel or Linux build, or if moving the file mends the "
        "import. A warning if nothing confirms it, or if the package may work without the library."
    ),
    remedy=(
        "Have the build put the library at the path that the code asks for, or change the code to "
        "ask for the path that the build uses."
    ),
    check=_check,
)
