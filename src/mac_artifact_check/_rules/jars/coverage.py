"""missing-artifact, within a jar: it carries a library for other platforms and not for this one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.library_names import arm64_twin, has_arm64, is_program
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.jar import is_native
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.jvm.components import Component
from mac_artifact_check._loaders.jvm.inventory import JarMiss
from mac_artifact_check._loaders.jvm.lookups import MissedLibrary
from mac_artifact_check._loaders.jvm.plan import JarPlan
from mac_artifact_check._loaders.jvm.unexplained import Unserved
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.jars.faults import jar_fault, java_name, needed_first
from mac_artifact_check._text import listing

_RULE = "missing-artifact"


def check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    if not inspection.settings.partial:
        yield from _faults(inspection)


def excused_by_partial(inspection: Inspection) -> Iterator[Gap]:
    """Yield what `--partial` lets a jar lack, so that it does not seem to have been checked."""
    paths = (path for fault in _faults(inspection) for path in fault.paths)
    if names := tuple(dict.fromkeys(map(basename, paths))):
        yield Gap(Unchecked.LEFT_TO_OTHER_JOBS, names)


def _faults(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    if not isinstance(inspection.plan, JarPlan):
        return
    judged = [(entry.component, entry.file) for entry in inspection.plan.entries]
    judged += [(each.component.name, each.file) for each in inspection.plan.misses]
    with_mac_builds = {component for component, file in judged if file.macho}
    by_loader = defaultdict(list)
    for each in inspection.plan.misses:
        if _is_wanted_and_absent(each, each.component.name in with_mac_builds):
            by_loader[each.miss.loader, each.component.name].append(each)
    for misses in by_loader.values():
        yield _asked_for(inspection, needed_first(inspection.plan, misses))
    alike: dict[tuple[bool, Component], list[File]] = defaultdict(list)
    for files, certain, component in inspection.plan.unserved:
        alike[certain, component] += files
    for (certain, component), builds in alike.items():
        yield _by_name(inspection, Unserved(tuple(builds), certain, component))


def _is_wanted_and_absent(missed: JarMiss, serves_macs: bool) -> bool:
    """Whether a Mac needs the library, and the jar has nothing that the loader takes for it."""
    miss = missed.miss
    if miss.present or miss.picked:
        return False
    if miss.host and miss.host.is_mac:
        return True
    # Beside libraries for the Mac, one that only Linux has is usually for Linux alone.
    if serves_macs:
        return bool(miss.loads_others and miss.failure)
    return bool(miss.asked or (miss.failure and not missed.component.name))


def _asked_for(inspection: Inspection, misses: Sequence[JarMiss]) -> Fault[Explanation]:
    miss, file, component = misses[0]
    kind = "program" if is_program(file) else "library"
    wanted = miss.asked[0] if miss.asked else ""
    served = miss.host.label if miss.host else "other platforms"
    files = [each.file for each in misses]
    where = f" at {wanted}"
    if not wanted or miss.misreads_cpu:
        where = (
            _guess(inspection, file) + ". Then make the loader choose it when os.arch is aarch64"
        )
    words = Explanation(
        f"the jar has a native {kind} for {served}, and none for Apple Silicon"
        + (_what_it_does(miss) if wanted else ""),
        _advice(component.name, where),
        details=(
            Detail("loader", java_name(miss.loader)),
            Detail("asks for", ", then ".join(miss.asked) or "nothing on Apple Silicon"),
            Detail("jar has", listing(each.name for each in files)),
        ),
        users_see=miss.symptom,
    )
    return jar_fault(
        inspection,
        _RULE,
        files,
        component,
        words,
        cause=miss.loader,
        doubt=_doubt(inspection, miss),
        libraries=miss.asked,
    )


def _what_it_does(miss: MissedLibrary) -> str:
    if miss.misreads_cpu:
        return ": its loader does not recognise that processor"
    return f": its loader asks for {miss.asked[0]}"


def _doubt(inspection: Inspection, miss: MissedLibrary) -> JarDoubt | None:
    files = inspection.package.files.values()
    is_on_intel = miss.host is not None and miss.host.is_mac
    # A loader that swallows its failure often leaves the first native call to throw.
    is_needed = is_on_intel and (miss.asked or not any(map(has_arm64, files)))
    if miss.partly_loads or not (miss.failure or is_needed):
        return JarDoubt.CARRIES_ON
    if miss.is_recorded:
        return JarDoubt.HAS_FLAG
    if is_on_intel:
        return None
    if miss.others_load_alone:
        return JarDoubt.SEPARATE_ENTRY
    if not miss.asked:
        return JarDoubt.REFUSES_MACS
    if all(name.endswith(".so") for name in miss.asked) and not any(
        file.content is Content.PE for file in files
    ):
        return JarDoubt.LINUX_ONLY
    return None


def _guess(inspection: Inspection, file: File) -> str:
    natives = (each.path for each in inspection.package.files.values() if is_native(each))
    twin = arm64_twin(file.path, natives) if file.macho else ""
    return f", probably at {twin}" if twin else ""


def _by_name(inspection: Inspection, unserved: Unserved) -> Fault[Explanation]:
    files, certain, component = unserved
    names = listing(basename(file.path) for file in files)
    served = "Intel Macs" if files[0].macho else "Linux and Windows"
    words = Explanation(
        f"the jar has {names} for {served}, and not for Apple Silicon",
        _advice(component.name, f" where the loader looks for it{_guess(inspection, files[0])}"),
    )
    cause, doubt = basename(files[0].path), None if certain else JarDoubt.NEED_UNKNOWN
    return jar_fault(inspection, _RULE, files, component, words, cause=cause, doubt=doubt)


def _advice(component: str, where: str) -> str:
    if component:
        return f"Use a release of {component} that has an arm64 Mac build."
    return (
        f"Build it for macOS arm64 and put it in the jar{where}. "
        "If you ship it in a separate jar, check the two jars together."
    )
