"""What a rule is: an id, the text that explains it, and a check."""

import hashlib
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from mac_artifact_check._model import Finding

if TYPE_CHECKING:
    from mac_artifact_check._rules.subject import Subject

# A version, a Python tag or a repair tool's hash. Digits inside a word (arm64) are kept.
_VERSION = re.compile(r"(?<=cpython-)\d+t?|-[0-9a-f]{8}\b|\d+(?:\.\d+)+|(?<=[-.])\d+\b")


class Rule(NamedTuple):
    """The source of both `explain` and docs/rules.md. Its text may use Markdown code spans."""

    id: str
    summary: str
    cause: str
    severity: str  # when it is an error, a warning or a note
    remedy: str
    # None for a rule that judges the whole release or a real run, which the pipeline calls.
    check: Callable[["Subject"], Iterable[Finding]] | None = None


def fingerprint(rule: str, *cause: str) -> str:
    """Identify a fault by its cause, without the version numbers that change each release."""
    text = "\0".join([rule, *(_VERSION.sub("", part) for part in cause)])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
