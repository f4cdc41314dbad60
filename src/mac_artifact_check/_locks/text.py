"""A lock file's text, and the line on which each of its entries stands."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mac_artifact_check._errors import SourceError, UnreadableError
from mac_artifact_check._extras import need_extra
from mac_artifact_check._limits import Limits
from mac_artifact_check._project import Location
from mac_artifact_check._text import decoded, printable

_DEEPEST_YAML = 100


class LockText(NamedTuple):
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path, limits: Limits) -> "LockText":
        name = printable(str(path))
        try:
            limits.enforce("read_bytes", path.stat().st_size, name)
            return cls.decode(path, path.read_bytes())
        except OSError as failure:
            raise SourceError(f"cannot read {name}: {failure.strerror}") from None

    @classmethod
    def decode(cls, path: Path, content: bytes) -> "LockText":
        """PowerShell's `>` writes UTF-16. A comment may be in any encoding."""
        text = decoded(content)
        return cls(path, re.sub(r"\r\n?", "\n", text))

    def at(self, line: int) -> Location:
        return Location(self.path.as_posix(), line)

    def matches(self, pattern: str) -> Iterator[tuple[re.Match[str], Location]]:
        """Each match of the pattern, with the line on which it ends."""
        line, position = 1, 0
        for match in re.finditer(pattern, self.text, re.MULTILINE):
            line += self.text.count("\n", position, match.end())
            position = match.end()
            yield match, self.at(line)

    def first(self, pattern: str) -> Location:
        return next((location for _, location in self.matches(pattern)), self.at(1))

    def locations(self, pattern: str) -> dict[str, Location]:
        """Where each text that the pattern's group captures first stands."""
        return {match[1]: location for match, location in reversed([*self.matches(pattern)])}

    def tables(self, document: dict[str, Any], key: str) -> list[tuple[dict[str, Any], Location]]:
        """Each table of a TOML array, with the line of its name."""
        header = rf"^[ \t]*\[\[{key}\]\](?:[ \t]*\n[ \t]*name\b)?"
        locations = (location for _, location in self.matches(header))
        return [(table, next(locations, self.at(1))) for table in document.get(key, [])]

    def toml(self) -> dict[str, Any]:
        return tomllib.loads(self.text)

    def json(self) -> Any:
        return json.loads(self.text)

    def yaml(self) -> Any:
        """The last document, with every value as a string, so that 1.10 does not become 1.1."""
        need_extra("yaml")
        import yaml

        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        try:
            depth = 0
            for event in yaml.parse(self.text, loader):  # deep nesting crashes the C loader
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > _DEEPEST_YAML:
                    raise UnreadableError("it is nested more deeply than any lock file")
            return [*yaml.load_all(self.text, loader)][-1]
        except yaml.YAMLError as failure:
            raise ValueError(" ".join(str(failure).split())) from None
