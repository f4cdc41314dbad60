from collections.abc import Iterator

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.plan import Absent
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.wheels.code import code_faults

NO_PLATFORM_PACKAGE = ("no platform package",)
# The cause, and words in which `{}` is the name that the loader found nearest.
_ABSENCES = {
    Absent.MAIN_ADDON: (
        ("main",),
        "its `main` is {}, which is not in the package",
        "Copy the arm64 addon in before `npm pack`, and check that `files` lists it.",
    ),
    Absent.PREBUILD: (
        ("prebuild",),
        "node-gyp-build looks in prebuilds/darwin-arm64, but the arm64 addon is at {}",
        "Name the folder darwin-arm64, or darwin-x64+arm64 for a universal addon.",
    ),
    Absent.PLATFORM_PACKAGE: (
        NO_PLATFORM_PACKAGE,
        "its optionalDependencies list {}, but nothing for darwin-arm64",
        "Publish a darwin-arm64 package too, and list it there.",
    ),
}


def _check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    """The faults within one package. Those of the release are in `releases/coverage.py`."""
    yield from code_faults(inspection, RULE.id)
    if inspection.settings.partial:
        return
    for what, nearest, names, doubts in inspection.plan.absences:
        cause, message, advice = _ABSENCES[what]
        words = Explanation(message.format(nearest), advice)
        yield inspection.package_fault(RULE.id, cause, words, names, doubts=doubts)
    if inspection.ecosystem.on_class_path:
        from mac_artifact_check._rules.jars import coverage

        yield from coverage.check(inspection)


RULE = Rule(
    "missing-artifact",
    summary="Other platforms have a build, and Apple Silicon does not.",
    cause="The arm64 job failed or was never added, or its output was not packed. A wheel, jar, "
    "npm package or download is then missing, or lacks the native code that it needs, such as a "
    "module that `import` asks for.",
    severity="An error. It is a warning where the package may work without that code, and for PyPy "
    "and Python below 3.9. With `--partial`, a missing file is reported only if "
    "`--expect` names it.",
    remedy="Add an arm64 build, such as a job on `macos-latest`, and check that its output is "
    "packed.",
    check=_check,
)
