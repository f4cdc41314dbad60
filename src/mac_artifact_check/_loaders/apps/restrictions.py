"""The ways in which a program's own signature can stop it."""

from enum import Enum, auto
from typing import NamedTuple


class Restriction(Enum):
    LINKED_LIBRARY = auto()  # of another team, under library validation
    PLUG_IN = auto()  # the same, for code that the program may open later
    JIT = auto()
    LIKELY_JIT = auto()
    UNGRANTED = auto()  # a restricted entitlement that no profile grants
    UNGRANTED_IDENTIFIER = auto()
    PROFILE_UNREADABLE = auto()
    PROFILE_EXPIRED = auto()
    PROFILE_FOR_OTHERS = auto()  # it does not list the certificate that signed the program


class Blocked(NamedTuple):
    restriction: Restriction
    subjects: tuple[str, ...]  # the libraries, the language, the entitlements or the profile
    teams: tuple[str, str] = ("", "")  # the program's, and the first library's
