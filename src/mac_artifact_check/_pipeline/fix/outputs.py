"""Decides which files make up the mended release and where they go, and writes them."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Repair
from mac_artifact_check._pipeline.fix.checksums import outdated
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._remedy.archives.original import executable_mode
from mac_artifact_check._sources.local import sha256_of
from mac_artifact_check._sources.resolution import LocalFile
from mac_artifact_check._text import count


def refuse_folder_among_inputs(out_dir: Path | None, specs: Sequence[str]) -> None:
    """A second run would take the first one's results for inputs."""
    try:
        if out_dir and out_dir.is_file():
            raise UsageError(f"--out-dir: {out_dir} is a file")
    except OSError as failure:
        raise UsageError(f"--out-dir: cannot use {out_dir}: {failure.strerror}") from None
    for folder in filter(None, map(_folder_named_by, specs)):
        if out_dir and out_dir.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"--out-dir must be outside {folder}, which holds the files to mend")


def places_of(fetched: Iterable[tuple[str, LocalFile]]) -> dict[Path, LocalFile]:
    """Each file by its path in the output folder. What was under a folder keeps its path there."""
    places: dict[Path, LocalFile] = {}
    for spec, file in fetched:
        if file.path.is_dir():
            raise UsageError(
                f"{file.name} is a folder, and `fix` does not mend .app folders; follow the "
                "advice that `check` gives for it, and leave it out here with --exclude"
            )
        folder = _folder_named_by(spec)
        inside = file.path.parent.relative_to(folder) if folder else Path()
        if places.setdefault(inside / Path(file.name).name, file).sha256 != file.sha256:
            raise UsageError(
                f"two different files are named {file.name}; "
                "name a folder that holds both, so that each keeps its own path"
            )
    return places


class Outputs:
    def __init__(self, places: dict[Path, LocalFile], inputs: Intake, out_dir: Path) -> None:
        self._places, self._out_dir = places, out_dir
        self._originals = inputs.files
        self._now = {_key(file): file for file in inputs.files}  # by the original's key
        self._left_out: dict[tuple[str, str | None], str] = {}  # each with the file it describes

    @property
    def release(self) -> list[Opened]:
        return [file for key, file in self._now.items() if key not in self._left_out]

    def update(self, files: Sequence[Opened]) -> None:
        """Put these in the inputs' places, and leave out what describes the old bytes."""
        self._now = dict(zip(map(_key, self._originals), files, strict=True))
        pairs = [(old, self._now[old.name, old.sha256]) for old in self._places.values()]
        changed = [old for old, new in pairs if new.sha256 != old.sha256]
        others = [old for old, new in pairs if not ecosystem_of(new.package).holds_code]
        found = outdated(changed, others)
        self._left_out = {(file.name, file.sha256): about for file, about in found.items()}

    def refuse_overwriting(self, inputs: Iterable[Path]) -> None:
        protected = set(map(_identity, inputs))
        for target, _, _ in self._files():
            if target.exists() and _identity(target) in protected:
                raise UsageError(f"--out-dir: writing {target} would overwrite an input")

    def write(self) -> None:
        for target, old, new in self._files():
            try:
                _write_whole(target, new.package.origin.path, like=old.path)
            except OSError as failure:
                raise UsageError(f"cannot write {target}: {failure.strerror}") from None
        self._remove_outdated_copies()

    def _remove_outdated_copies(self) -> None:
        """An earlier run may have copied a checksum file that is now left out."""
        for place, old in self._places.items():
            copy = self._out_dir / place
            if (old.name, old.sha256) in self._left_out and copy.is_file():
                is_an_input = any(copy.samefile(each.path) for each in self._places.values())
                if not is_an_input and sha256_of(copy) == old.sha256:
                    copy.unlink()

    def summary(self, *, dry_run: bool) -> Iterator[Repair]:
        for (name, _), about in self._left_out.items():
            yield Repair("", f"Left out {name}, since {about} has changed. Generate it again.")
        fetched = {(file.name, file.sha256) for file in self._places.values()}
        absent = (file for key, file in self._now.items() if key not in fetched)
        if listed := tuple(file.id for file in absent if file.readable and not file.carrier):
            yield Repair("", "These files were not downloaded, and so are not written.", listed)
        outer = (file for file in self._now.values() if not file.carrier)
        if unread := tuple(file.id for file in outer if not file.readable):
            yield Repair("", "These files could not be read, and so are not written.", unread)
        if not (files := list(self._files())):
            return
        mended = sum(old.sha256 != new.sha256 for _, old, new in files)
        tally = f"{mended} changed and {count(len(files) - mended, 'unchanged file')}"
        if dry_run:
            yield Repair("", f"Wrote nothing, since this is a dry run. It would write {tally}.")
            return
        yield Repair("", f"Wrote {tally} to {self._out_dir}.")
        written = {target for target, _, _ in files}
        beside = {path for folder in {each.parent for each in written} for path in folder.iterdir()}
        if others := tuple(str(path) for path in sorted(beside - written) if path.is_file()):
            yield Repair("", "The output folder also holds these files from before.", others)

    def _files(self) -> Iterator[tuple[Path, LocalFile, Opened]]:
        """Where each file goes, what it was, and what it is now. Unreadable ones go nowhere."""
        for place, old in self._places.items():
            new = self._now[old.name, old.sha256]
            if new.readable and (old.name, old.sha256) not in self._left_out:
                name = Path(new.package.origin.name).name
                yield self._out_dir / place.with_name(name), old, new


def _key(file: Opened) -> tuple[str, str | None]:
    return file.package.origin.name, file.sha256


def _write_whole(target: Path, content: Path, like: Path) -> None:
    """The file gets its name only once it is complete."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.getpid()}.part")
    try:
        shutil.copyfile(content, partial)
        if like.stat().st_mode & 0o100:
            partial.chmod(executable_mode(partial.stat().st_mode))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _folder_named_by(spec: str) -> Path | None:
    folder = os.path.expanduser(spec)  # noqa: PTH111 (Path's raises for an unknown user)
    return Path(folder).absolute() if os.path.isdir(folder) else None  # noqa: PTH112


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
