"""Says which of a wheel's native files its code may open in a way that was not worked out."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mac_artifact_check._formats.package import File
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.opening import in_bin
from mac_artifact_check._loaders.cpython.results import CodeMiss
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._macho.facts import FileType

if TYPE_CHECKING:
    from mac_artifact_check._loaders.cpython.survey import LoaderSurvey


def unchecked_loads(
    spare: Sequence[File],
    code: PythonCode,
    survey: "LoaderSurvey | None",
    misses: Sequence[CodeMiss],
) -> Iterator[Gap]:
    """Yields what the report must list as not checked. `spare` holds what only code can open."""
    lost_track = bool(survey and survey.lost_track)
    judged = [*(survey.tried if survey else ()), *(each.shipped for each in misses if each.shipped)]
    # A wheel holds a library's symlinks as copies, and code opens only one of them.
    known = set(map(_identity, judged))
    unseen = survey.unaccounted if survey else filter(runs_on_mac, spare)
    if names := tuple(
        file.name
        for file in unseen
        if _identity(file) not in known and (lost_track or _is_named(file, code))
    ):
        yield Gap(Unchecked.CODE_NOT_UNDERSTOOD, names)


def other_systems_only(
    passed_over: Sequence[File], code: PythonCode, *, has_loader: bool
) -> Iterator[Gap]:
    """Yields a gap for a wheel with no Mac code, whose source may need a Linux or Windows file."""
    if names := tuple(file.name for file in passed_over if has_loader or code.names(file)):
        yield Gap(Unchecked.OTHER_SYSTEMS_ONLY, names)


def _identity(file: File) -> tuple[str, int]:
    return (file.image and file.image.install_name) or file.path, file.size


def _is_named(file: File, code: PythonCode) -> bool:
    if file.image and file.image.file_type is FileType.EXECUTABLE:
        return not in_bin(file) and code.names_program(file)  # users start those in bin/
    return code.names(file)
