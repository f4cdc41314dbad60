"""The libraries that the user supplies with --library."""

from dataclasses import dataclass, field
from pathlib import Path
from posixpath import basename

from mac_artifact_check._errors import UsageError
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.facts import FileType, Image
from mac_artifact_check._macho.reader import read_macho
from mac_artifact_check._macho.trie import Trie
from mac_artifact_check._remedy.edits import AddLink, Edit, LinkProvider


@dataclass
class Libraries:
    paths: dict[str, Path] = field(default_factory=dict)  # by each name that a link may end with
    _exports: dict[str, Trie] = field(default_factory=dict)  # by the name to link it with

    def add(self, path: Path, limits: Limits) -> None:
        """Know the library by its file's name and by its install name. Raises UsageError."""
        image = _read(path, limits)
        linked_as = basename(image.install_name or "") or path.name
        self._exports[linked_as] = Trie(image.export_trie)
        for name in (path.name, linked_as):
            if not self.paths.setdefault(name, path).samefile(path):
                raise UsageError(f"--library: {self.paths[name]} and {path} are both {name}")

    def resolve(self, edit: Edit) -> Edit:
        """Turn a `LinkProvider` into a link. The next round adds the library that it names."""
        if isinstance(edit, LinkProvider):
            for name, exports in self._exports.items():
                if any(map(exports.find, edit.symbols)):
                    return AddLink(edit.container, edit.member, f"@loader_path/{name}")
        return edit


def _read(path: Path, limits: Limits) -> Image:
    if not path.is_file():
        raise UsageError(f"--library: {path} is not a file")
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
    return macho.arm64
