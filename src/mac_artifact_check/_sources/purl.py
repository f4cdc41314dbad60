"""Package URLs, read strictly enough that a slip is named instead of looked up."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from packageurl import PackageURL

from mac_artifact_check._clients.addresses import rewrite_qualifier_addresses
from mac_artifact_check._errors import SourceError
from mac_artifact_check._sources.display import display
from mac_artifact_check._text import printable

_WORD = r"\w[\w.+!~-]*"
# By type: what stands before the version, its pattern, and the qualifiers besides repository_url.
_SYNTAX = {
    "pypi": ("NAME", _WORD, ("file_name",)),
    "maven": ("GROUP/ARTIFACT", f"{_WORD}/{_WORD}", ("classifier", "type")),
    "npm": ("[@SCOPE/]NAME", rf"(@{_WORD}/)?{_WORD}", ()),
    "conda": ("NAME", _WORD, ("build", "channel", "subdir", "type")),
}
_PATH_QUALIFIERS = ("build", "classifier", "subdir", "type")


class UnknownPackageError(SourceError):
    """The registry has no such package or version."""


class Purl(NamedTuple):
    type: str
    name: str  # with its namespace: "group/artifact", "@scope/name"
    version: str = ""
    qualifiers: Mapping[str, str] = {}

    def __str__(self) -> str:
        query = "&".join(
            f"{key}={quote(value, safe=':/+')}" for key, value in sorted(self.qualifiers.items())
        )
        version = self.version and f"@{quote(self.version, safe='+!')}"
        return f"pkg:{self.type}/{quote(self.name, safe='@/')}{version}{query and '?'}{query}"

    def at(self, version: str, **changed: str) -> "Purl":
        """Another version. A qualifier changed to nothing is dropped."""
        qualifiers = {key: value for key, value in {**self.qualifiers, **changed}.items() if value}
        return self._replace(version=version, qualifiers=qualifiers)

    def unknown(self, reason: str) -> UnknownPackageError:
        return UnknownPackageError(f"{display(str(self))} was not found: {printable(reason)}")


def parse(spec: str) -> Purl:
    kind = spec.removeprefix("pkg:").partition("/")[0]
    form, pattern, known = _SYNTAX[kind]
    malformed = SourceError(f"{display(spec)} is not of the form pkg:{kind}/{form}[@VERSION]")
    try:
        escaped = rewrite_qualifier_addresses(spec, lambda url: quote(url, safe="&="))
        raw = PackageURL.from_string(escaped, normalize_purl=False)  # old npm names have capitals
    except ValueError:
        raise malformed from None
    name = unquote(f"{raw.namespace}/{raw.name}" if raw.namespace else raw.name).strip()
    version = unquote(raw.version or "").strip()
    # A bare @ is usually a variable that was not set, and must not come to mean "latest".
    versioned = version or spec.partition("?")[0].endswith("@")
    if not re.fullmatch(pattern, name) or (versioned and not re.fullmatch(_WORD, version)):
        raise malformed
    qualifiers = {key: value.strip() for key, value in dict(raw.qualifiers or {}).items()}
    for key, value in qualifiers.items():
        if key not in (*known, "repository_url"):
            choices = ", ".join((*known, "repository_url"))
            raise SourceError(f"pkg:{kind} has no qualifier {key!r}; it takes {choices}")
        if key in _PATH_QUALIFIERS and not re.fullmatch(_WORD, value):
            raise SourceError(f"{display(spec)} has an invalid {key}")
    return Purl(kind, name, version, qualifiers)


def spec_of(kind: str, project: str, version: str, classifier: str) -> str | None:
    """The spec of an artifact that describes itself so, if a registry could hold it."""
    name = project.replace(":", "/")
    if not (re.fullmatch(_SYNTAX[kind][1], name) and re.fullmatch(_WORD, version)):
        return None
    return str(Purl(kind, name).at(version, classifier=classifier if kind == "maven" else ""))
