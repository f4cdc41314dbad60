"""Words the arm64 libraries that a jar holds where its loader does not look."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.library_names import has_arm64
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.jar import NESTED, is_native
from mac_artifact_check._loaders.jvm.inventory import JarMiss
from mac_artifact_check._loaders.jvm.lookups import MissedLibrary
from mac_artifact_check._loaders.jvm.plan import JarPlan
from mac_artifact_check._model import Detail
from mac_artifact_check._remedy.edits import Copy, Edit, Move
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.jars.faults import jar_fault, java_name, needed_first

_NOTHING = "nothing on Apple Silicon"


def check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    if not isinstance(inspection.plan, JarPlan):
        return
    by_folder = defaultdict(list)
    for each in inspection.plan.misses:
        if each.miss.present:
            by_folder[each.component.name, dirname(each.file.path)].append(each)
    for misses in by_folder.values():
        yield _fault(inspection, needed_first(inspection.plan, misses))


def _fault(inspection: Inspection, misses: Sequence[JarMiss]) -> Fault[Explanation]:
    miss, file, component = misses[0]
    doubt = _doubt(miss)
    what = (
        f"{len(misses)} arm64 libraries are"
        if misses[1:]
        else f"the arm64 {basename(file.path)} is"
    )
    destination = "" if miss.misreads_cpu else _destination(misses[0])
    advice = f"Make the loader choose {miss.present} when os.arch is aarch64 on a Mac."
    if NESTED in file.path:
        advice = f"Use a release of {component.name} in which this is mended."
    elif doubt is JarDoubt.LEFT_BEHIND:
        advice = (
            "Shading moved the loader to another package. Have the build rename this library to "
            "match, for every platform, and test that it then loads."
        )
    elif destination:
        them = "them" if misses[1:] else "it"
        advice = f"Have the build put {them} at the path that the loader asks for."
    # Native code may work out its classes' package from its own name, and get a new one wrong.
    is_movable = destination and NESTED not in file.path and doubt is not JarDoubt.LEFT_BEHIND
    words = Explanation(
        f"{what} in the jar, but not where its loader looks"
        + (_contrast(destination, miss.present, is_named=not misses[1:]) if destination else ""),
        advice,
        details=(
            Detail("loader", java_name(miss.loader)),
            Detail("asks for", ", then ".join(miss.asked) or ("" if miss.picked else _NOTHING)),
            Detail("picks", miss.picked),
            Detail("jar has", file.name),
            Detail("works for", f"{miss.host.label}, with {miss.witness}" if miss.host else ""),
        ),
        users_see=miss.symptom,
    )
    return jar_fault(
        inspection,
        "loader-path",
        [each.file for each in misses],
        component,
        words,
        cause=dirname(miss.present) or miss.present,
        doubt=doubt,
        libraries=miss.asked,
        edits=_moves(inspection, misses) if is_movable else (),
    )


def _doubt(miss: MissedLibrary) -> JarDoubt | None:
    if not miss.is_confirmed:
        return JarDoubt.LEFT_BEHIND if miss.is_left_behind else JarDoubt.NO_CONTROL
    if miss.partly_loads:
        return JarDoubt.CARRIES_ON
    return None if miss.asked or miss.picked or miss.failure else JarDoubt.NOT_ASKED_FOR


def _contrast(asked: str, present: str, *, is_named: bool) -> str:
    """Return a clause that contrasts the two paths, or the one part in which they differ."""
    ours, theirs = asked.split("/"), present.split("/")
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) == len(theirs) and len(differing) == 1:
        asked, present = differing[0]
    is_repeated = is_named and present == theirs[-1]
    return f": it asks for {asked}" + ("" if is_repeated else f", not {present}")


def _destination(missed: JarMiss) -> str:
    """Return the path, of those that the loader tries, that takes the least change."""
    folder, leaf = dirname(missed.miss.present), basename(missed.miss.present)
    return min(
        missed.miss.asked,
        key=lambda path: (
            basename(path) != leaf,
            not path.endswith(leaf[-4:]),
            dirname(path) != folder,
        ),
        default="",
    )


def _moves(inspection: Inspection, misses: Sequence[JarMiss]) -> tuple[Edit, ...]:
    """Move the whole folder where it holds this platform's files alone, and else each file.

    A universal library that an Intel Mac finds where it is has to stay there too, so it is copied.
    """
    first = misses[0]
    root = first.file.path.removesuffix(first.miss.present)
    source, target = dirname(first.file.path), dirname(root + _destination(first))
    files = inspection.package.files
    inside = [file for path, file in files.items() if path.startswith(f"{source}/")]
    shared = {each.file.path for each in misses if each.miss.witness == each.miss.present}
    whole_folder = (
        inside
        and not shared
        and basename(_destination(first)) == basename(first.file.path)
        and all(has_arm64(f) if is_native(f) else not f.path.endswith(".class") for f in inside)
        and target
        and not f"{target}/".startswith(f"{source}/")
        and not any(path.startswith(f"{target}/") for path in files)
    )
    moves = {source: target}
    if not whole_folder:
        moves = {
            f.file.path: root + _destination(f)
            if f.miss.asked
            else f"{target}/{basename(f.file.path)}".lstrip("/")
            for f in misses
        }
    container, _ = inspection.locate(first.file.member)
    return tuple(
        Copy(container, new, old) if old in shared else Move(container, old, new)
        for old, new in moves.items()
        if old != new
    )
