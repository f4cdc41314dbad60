"""The libraries that the user supplies with --library."""

from collections.abc import Sequence
from pathlib import Path
from posixpath import basename

from mac_artifact_check._errors import UsageError
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._macho.reader import read_macho


def read_libraries(paths: Sequence[Path], limits: Limits) -> dict[str, Path]:
    """Each library by the names that a link may end with: its file's, and its install name's."""
    libraries: dict[str, Path] = {}
    for path in paths:
        for name in (path.name, basename(_install_name(path, limits))):
            if name and not libraries.setdefault(name, path).samefile(path):
                raise UsageError(f"--library: {libraries[name]} and {path} are both {name}")
    return libraries


def _install_name(path: Path, limits: Limits) -> str:
    if not path.is_file():
        raise UsageError(f"--library: there is no file {path}")
    try:
        macho = read_macho(lambda: path.open("rb"), path.stat().st_size, limits)
    except OSError as failure:
        raise UsageError(f"--library: cannot read {path}: {failure.strerror}") from None
    if macho.damage:
        raise UsageError(f"--library: {path} is not a macOS library: {macho.damage}")
    if not macho.arm64:
        built_for = " and ".join(macho.architectures)
        raise UsageError(f"--library: {path} has no arm64 code; it is built for {built_for}")
    if macho.arm64.file_type is not FileType.DYLIB:
        raise UsageError(f"--library: {path} is not a library that can be linked")
    return macho.arm64.install_name or ""
