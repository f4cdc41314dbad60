"""An archive with the changes that are to be made to it."""

import io
from collections import defaultdict
from pathlib import Path
from typing import IO, NamedTuple

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.members import clean_name
from mac_artifact_check._remedy.archives.original import NewMember, OriginalArchive
from mac_artifact_check._remedy.refusal import RefusedError


class _Planned(NamedTuple):
    model: str  # the original member whose place, date and mode it takes
    content: Path | None = None  # None while it has the model's bytes
    executable: bool = False


class ArchiveDraft:
    """Changed members are kept in scratch files until `write` puts it all together."""

    def __init__(self, original: OriginalArchive, context: Context) -> None:
        self._original, self._context = original, context
        self._members = {name: _Planned(name) for name in original.names()}

    def names(self) -> list[str]:
        return list(self._members)

    def open(self, name: str) -> IO[bytes]:
        member = self._member(name)
        return member.content.open("rb") if member.content else self._original.open(member.model)

    def read(self, name: str) -> bytes:
        with self.open(name) as stream:
            data = stream.read(self._context.limits.read_bytes + 1)
        self._context.limits.enforce("read_bytes", len(data), name)
        return data

    def extract(self, name: str) -> Path:
        """The member as a file, which the caller must not change."""
        if content := self._member(name).content:
            return content
        with self.open(name) as stream:
            return self._context.spool(stream)

    def replace(self, name: str, content: Path | bytes) -> None:
        if isinstance(content, bytes):
            content = self._context.spool(io.BytesIO(content))
        self._members[name] = self._member(name)._replace(content=content)

    def copy(self, source: str, destination: str) -> None:
        self._put(destination, self._member(source))

    def add(self, name: str, content: Path, like: str) -> None:
        """Add a file from outside, with the date and mode of the member `like`."""
        self._put(name, self._member(like)._replace(content=content))

    def move(self, source: str, destination: str) -> None:
        """Rename a member, or a folder with all that it holds."""
        inside = [name for name in self._members if name.startswith(f"{source}/")]
        for name in inside or [source]:
            self.copy(name, destination + name.removeprefix(source))
            self.delete(name)

    def delete(self, name: str) -> None:
        del self._members[name]

    def make_executable(self, name: str) -> None:
        self._members[name] = self._member(name)._replace(executable=True)

    def write(self, target: Path) -> None:
        successors: dict[str, dict[str, _Planned]] = defaultdict(dict)
        for name, member in self._members.items():
            successors[member.model][name] = member
        replacements = {
            model: [
                NewMember(name, member.content, member.executable)
                for name, member in successors[model].items()
            ]
            for model in self._original.names()
            if successors[model] != {model: _Planned(model)}
        }
        self._original.write(target, replacements)

    def _put(self, name: str, member: _Planned) -> None:
        if name.startswith(("/", "../")) or clean_name(name) != name:
            raise RefusedError(f"{name} is no path that an archive can hold")
        self._members[name] = member

    def _member(self, name: str) -> _Planned:
        if name not in self._members:
            raise RefusedError(f"the archive holds no {name}")
        return self._members[name]
