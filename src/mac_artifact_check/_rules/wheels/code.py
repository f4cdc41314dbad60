"""Words the failures that the evaluation of a wheel's Python code found."""

from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.cpython.plan import WheelPlan
from mac_artifact_check._loaders.cpython.results import CodeMiss, Missed
from mac_artifact_check._model import Detail
from mac_artifact_check._remedy.edits import Copy, Edit, Move
from mac_artifact_check._rules.core.inspection import Inspection

_RULES = {Missed.SYSTEM_LIBRARY: "external-library", Missed.SYSTEM_FUNCTION: "missing-symbol"}
# The message, in which `{}` is what the code wants, and the advice.
_WORDS = {
    Missed.PATH: (
        "on Apple Silicon the code asks for {}, which is not in the wheel",
        "Build it for arm64 and ship it at that path.",
    ),
    Missed.MODULE: (
        "the code imports {}, which is not in the wheel",
        "Check that the build compiles that module and that the wheel includes it.",
    ),
    Missed.PLATFORM: (
        "{} raises an exception on Apple Silicon",
        "Have the code handle Apple Silicon, where platform.machine() is 'arm64' (not 'aarch64') "
        "and platform.processor() is 'arm'.",
    ),
    Missed.SYSTEM_LIBRARY: (
        "the code loads {}, which makes macOS abort the process",
        "Do not load that library on a Mac: `except` cannot catch the abort. Ship your own copy, "
        "or use Python's ssl or hashlib module.",
    ),
    Missed.SYSTEM_FUNCTION: (
        "the code looks up {} through ctypes, and macOS has that function only on Intel",
        "Look it up only when platform.machine() is 'x86_64'. On arm64, call the function "
        "without that suffix.",
    ),
}


def code_faults(inspection: Inspection, rule: str) -> Iterator[Fault[Explanation]]:
    """Yields the misses that belong to this rule."""
    for miss in inspection.plan.code_misses if isinstance(inspection.plan, WheelPlan) else ():
        if rule == _RULES.get(miss.what, "loader-path" if miss.shipped else "missing-artifact"):
            yield inspection.package_fault(
                rule,
                (miss.what.name, miss.wanted),
                _explain(miss),
                [miss.shipped.name if miss.shipped else miss.source],
                doubts=miss.doubts,
                edits=_edits(inspection, miss),
                libraries=(miss.wanted,) if miss.what is Missed.PATH else (),
            )


def _explain(miss: CodeMiss) -> Explanation:
    message, advice = _WORDS[miss.what]
    if miss.shipped and miss.what is Missed.PATH:
        message = "the arm64 file is in the wheel, but the code asks for {}"
        advice = "Have the build put it at the path that the code asks for, or change the code."
        if miss.wanted == basename(miss.shipped.name):
            advice = "Open it by its full path: macOS does not search the package's folders."
    if miss.what is Missed.PLATFORM and miss.witness and not miss.witness.macho:
        advice = (
            "Build the library for macOS too, or tag the wheel for the platforms that it serves."
        )
    action = (
        f"calling {miss.module}.{miss.function}()" if miss.function else f"import {miss.module}"
    )
    result = "an abort" if miss.what is Missed.SYSTEM_LIBRARY else miss.exception
    return Explanation(
        message.format(miss.wanted),
        advice,
        details=(
            Detail("code", f"{miss.source}, line {miss.line}" if miss.line else miss.source),
            Detail("wheel has", miss.shipped.name if miss.shipped else ""),
            Detail(
                "works on", miss.works_on + (f", with {miss.witness.name}" if miss.witness else "")
            ),
        ),
        users_get=f"{result} from {action}" if result else "",
    )


def _edits(inspection: Inspection, miss: CodeMiss) -> tuple[Edit, ...]:
    """A file that another platform finds where it is has to stay there too, so it is copied."""
    file = miss.shipped
    if not file or miss.what is not Missed.PATH or "/site-packages/" not in file.path:
        return ()
    top = miss.wanted.partition("/")[0]
    if not any(each.name.startswith(f"{top}/") for each in inspection.package.files.values()):
        return ()  # the path is outside the wheel's own packages
    container, member = inspection.locate(file.member)
    target = member.removesuffix(file.name) + miss.wanted
    is_shared = miss.witness is file
    return (Copy(container, target, member) if is_shared else Move(container, member, target),)
