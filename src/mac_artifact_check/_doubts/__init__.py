"""The reasons why a fault may not be an error, one module for each topic.

Loaders and rules attach doubts to what they find. Only `_policy` turns them into a severity.
"""

from enum import Enum

from mac_artifact_check._model import Severity

_REQUIRE = "If it has to work, list it under `required` in the config file to make this an error."

_Terms = tuple[Severity, str, str, bool]


class Doubt(Enum):
    """Each member is made by `warning` or `note`."""

    def __init__(self, ceiling: Severity, why: str, settled_by: str, is_fact: bool) -> None:
        self.ceiling = ceiling  # the worst that a fault with this doubt can be
        self.why = why  # finishes the sentence "This is a warning because ..."
        self.settled_by = settled_by  # a sentence that says what would remove the doubt
        self.is_fact = is_fact  # it holds however much the file is needed, so `required` keeps it
        self.is_harmless = is_fact and ceiling == "note"


def warning(why: str, settled_by: str = _REQUIRE, *, is_fact: bool = False) -> _Terms:
    return "warning", why, settled_by, is_fact


def note(why: str, settled_by: str = _REQUIRE, *, is_fact: bool = False) -> _Terms:
    return "note", why, settled_by, is_fact


def harmless(why: str) -> _Terms:
    """For something worth knowing that stops nothing from loading."""
    return note(why, "", is_fact=True)
