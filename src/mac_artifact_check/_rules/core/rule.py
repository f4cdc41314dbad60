"""What a rule is: an id, the text that explains it, and a check."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from mac_artifact_check._faults import Fault
    from mac_artifact_check._rules.core.inspection import Inspection


class Rule(NamedTuple):
    """The source of both `explain` and docs/rules.md. Its text may use Markdown code spans."""

    id: str
    summary: str
    cause: str
    severity: str  # when it is an error, a warning or a note
    remedy: str
    # None for a rule that judges the whole release or a real run, which the pipeline calls.
    check: Callable[["Inspection"], Iterable["Fault[Any]"]] | None = None
