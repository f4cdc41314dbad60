"""Tells a user whose lock file was skipped as plain text how to have it checked."""

from collections.abc import Iterator
from pathlib import Path

from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._locks.kinds import is_project, kind_of, path_of
from mac_artifact_check._pipeline.intake import Intake
from mac_artifact_check._text import listing, printable, shell_path

_LOCKS_OF = {  # the usual one first
    "package.json": ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml"),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pylock.toml", "pixi.lock", "requirements.txt"),
    "pixi.toml": ("pixi.lock",),
}


def skipped_lock_notices(inputs: Intake) -> Iterator[str]:
    """Beside an artifact, only a lock that the user named is mentioned."""
    has_artifact = not all(is_side_file(file.package) for file in inputs.files)
    named = {path_of(spec).absolute() for spec, _ in inputs.fetched}
    files = [file.path for _, file in inputs.fetched if file.path in named or not has_artifact]
    paths = sorted({path_of(str(each)) for each in files}, key=lambda p: (len(p.parts), p))
    if locks := [path.as_posix() for path in paths if _is_readable_lock(path)]:
        yield (
            f"The packages in {printable(listing(locks))} were not checked. To check them, name "
            f"the file on its own: `mac-artifact-check check {shell_path(locks[0])}`."
        )
    elif not has_artifact and (manifest := next((p for p in paths if p.name in _LOCKS_OF), None)):
        usual = [manifest.with_name(name) for name in _LOCKS_OF[manifest.name]]
        lock = next(filter(Path.is_file, usual), usual[0]).as_posix()
        yield (
            f"{printable(manifest.as_posix())} does not say which versions are installed. To check "
            f"the project's packages, name its lock: `mac-artifact-check check {shell_path(lock)}`."
        )


def _is_readable_lock(path: Path) -> bool:
    kind = kind_of(path) if path.is_file() and is_project(path) else None
    return bool(kind and kind.reader)
