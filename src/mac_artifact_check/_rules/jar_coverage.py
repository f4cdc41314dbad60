"""missing-artifact, within a jar: it carries a library for other platforms and not for this one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename

from mac_artifact_check._evaluators.jvm.library_names import arm64_twin, has_arm64
from mac_artifact_check._formats.jar import is_native
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._loaders.jvm.components import Component
from mac_artifact_check._loaders.jvm.lookups import MissedLibrary
from mac_artifact_check._loaders.jvm.plan import JarMiss, JarPlan
from mac_artifact_check._loaders.jvm.unexplained import Unserved
from mac_artifact_check._model import Finding
from mac_artifact_check._rules.jar_wording import jar_finding, java_name
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._rules.wording import listing

_RULE = "missing-artifact"


def check(subject: Subject) -> Iterator[Finding]:
    if subject.settings.partial or not isinstance(subject.plan, JarPlan):
        return
    judged = [(entry.component, entry.file) for entry in subject.plan.entries]
    judged += [(fault.component.name, fault.file) for fault in subject.plan.faults]
    with_mac_builds = {component for component, file in judged if file.macho}
    by_loader = defaultdict(list)
    for fault in subject.plan.faults:
        if _is_wanted_and_absent(fault, fault.component.name in with_mac_builds):
            by_loader[fault.miss.loader, fault.component].append(fault)
    for faults in by_loader.values():
        yield _asked_for(subject, sorted(faults, key=lambda fault: not fault.miss.asked))
    alike: dict[tuple[bool, Component], list[File]] = defaultdict(list)
    for files, certain, component in subject.plan.unserved:
        alike[certain, component] += files
    for (certain, component), builds in alike.items():
        yield _by_name(subject, Unserved(tuple(builds), certain, component))


def _is_wanted_and_absent(fault: JarMiss, serves_macs: bool) -> bool:
    """A library that the loader takes in its place is judged by its bytes instead."""
    miss = fault.miss
    if miss.present or miss.picked:
        return False
    if miss.host and miss.host.is_mac:
        return True
    # Beside libraries for the Mac, one that only Linux has is usually for Linux alone.
    if serves_macs:
        return bool(miss.loads_others and miss.failure)
    return bool(miss.asked or (miss.failure and not fault.component.name))


def _asked_for(subject: Subject, faults: Sequence[JarMiss]) -> Finding:
    miss, file, component = faults[0]
    wanted = miss.asked[0] if miss.asked else ""
    served = miss.host.label if miss.host else "other platforms"
    return jar_finding(
        subject,
        _RULE,
        [fault.file for fault in faults],
        component,
        cause=miss.loader,
        doubt=_doubt(subject, miss),
        message=f"the jar has a native library for {served}, and none for Apple Silicon"
        + (f": its loader asks for {wanted}" if wanted else ""),
        details={
            "loader": java_name(miss.loader),
            "asks for": ", then ".join(miss.asked) or "nothing: it does not know this platform",
            "jar has": listing(fault.file.name for fault in faults),
            "users see": miss.symptom,
        },
        advice=_advice(
            component.name,
            f"at {wanted}" if wanted else f"and teach the loader of it{_guess(subject, file)}",
        ),
    )


def _doubt(subject: Subject, miss: MissedLibrary) -> str:
    files = subject.package.files.values()
    is_on_intel = miss.host is not None and miss.host.is_mac
    # A loader that swallows its failure often leaves the first native call to throw.
    is_needed = is_on_intel and (miss.asked or not any(map(has_arm64, files)))
    if miss.partly_loads or not (miss.failure or is_needed):
        return "the loader carries on without it"
    if is_on_intel:
        return ""
    if not miss.asked:
        return "the loader turns every Mac away, perhaps by design"
    if all(name.endswith(".so") for name in miss.asked) and not any(
        file.content is Content.PE for file in files
    ):
        return "only Linux is served and the loader knows no Mac name, perhaps by design"
    return ""


def _guess(subject: Subject, file: File) -> str:
    natives = (each.path for each in subject.package.files.values() if is_native(each))
    twin = arm64_twin(file.path, natives) if file.macho else ""
    return f" (going by the Intel build's path, {twin})" if twin else ""


def _by_name(subject: Subject, unserved: Unserved) -> Finding:
    files, certain, component = unserved
    names = listing(basename(file.path) for file in files)
    served = "Intel Macs" if files[0].macho else "Linux and Windows"
    return jar_finding(
        subject,
        _RULE,
        files,
        component,
        cause=basename(files[0].path),
        doubt="" if certain else "it is not known whether Apple Silicon needs this file",
        message=f"the jar has {names} for {served}, and not for Apple Silicon",
        details={"jar has": listing(file.name for file in files)},
        advice=_advice(component.name, f"where the loader looks for it{_guess(subject, files[0])}"),
    )


def _advice(component: str, where: str) -> str:
    if component:
        return f"use a release of {component} that has an arm64 Mac build"
    return (
        f"build it for macOS arm64 and put it in the jar {where}; "
        "if it ships in a jar of its own, check that jar with this one"
    )
