"""Weighs the files that would be opened and are not arm64 macOS code."""

from collections.abc import Callable, Iterator

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import Role, Usage
from mac_artifact_check._model import Severity
from mac_artifact_check._rules.subject import Subject


def refused_files(
    subject: Subject, wanted: Callable[[File], bool]
) -> Iterator[tuple[File, Severity]]:
    files = [file for file in subject.prediction.files if not runs_on_mac(file)]
    claim_is_empty = subject.package.claims.arm64 and not (
        any(map(runs_on_mac, subject.package.files.values()))
        or any(map(runs_on_mac, subject.prediction.files))
        or any(file.macho and file.macho.damage for file in files)
        or any(runs_on_mac(file) for jar in subject.package.nested for file in jar.files.values())
    )
    usages = {file.path: subject.file_usage(file) for file in files}
    if claim_is_empty and max(usages.values(), default=Usage.FOREIGN) <= Usage.OPTIONAL:
        # It claims Apple Silicon and has nothing for it, so no excuse holds: blame the nearest.
        blamed = [file for file in files if file.macho] or files
        usages |= {f.path: subject.declared_usage(f) or Usage.CERTAIN for f in blamed}
    for file in filter(wanted, files):
        severity = subject.weigh(usage := usages[file.path])
        if severity == "error" and not claim_is_empty and is_an_extra(subject, file, usage):
            severity = "warning"
        yield file, severity


def is_an_extra(subject: Subject, file: File, usage: Usage) -> bool:
    """A package for several platforms may carry parts that only the others use."""
    claims, loads = subject.package.claims, subject.prediction.loads_of(file)
    if usage is Usage.CERTAIN or any(runs_on_mac(load.entry.file) for load in loads):
        return False
    if not file.macho and usage is Usage.UNMENTIONED:
        return True
    if not claims.arm64:
        # An Intel program still runs under Rosetta, and may be one of several to choose from.
        alternative = all(load.entry.role is Role.EXECUTABLE for load in loads) and any(
            map(runs_on_mac, subject.prediction.files)
        )
        return usage is Usage.UNMENTIONED or alternative
    named_library = usage is Usage.NAMED and all(x.entry.role is Role.LIBRARY for x in loads)
    return claims.universal and subject.prediction.core_loads and not named_library
