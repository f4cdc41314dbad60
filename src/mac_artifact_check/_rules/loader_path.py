from collections.abc import Iterator

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule


def _check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    if inspection.ecosystem.on_class_path:  # the JVM's model is slow to import
        from mac_artifact_check._rules.jars import paths

        yield from paths.check(inspection)


RULE = Rule(
    id="loader-path",
    summary="The arm64 library is in the jar, but not where its loader looks",
    cause=(
        "A jar's loader builds a resource path from `os.name` and `os.arch`, which are `Mac OS X` "
        "and `aarch64` on Apple Silicon. The build put the library under another spelling, such "
        "as `arm64`. Either spelling can be right: the loader's own bytecode decides."
    ),
    severity=(
        "An error when the same evaluation finds the library for an Intel Mac or for Linux. A "
        "warning when no other platform confirms it, when the loader carries on without the "
        "library, or for a bundled dependency that the application may never use."
    ),
    remedy=(
        "Have the build put the library at the path that the loader asks for, or teach the "
        "loader the path that the build uses."
    ),
    check=_check,
)
