"""Doubts about whether a fault in a dependency stops the project that installs it."""

from mac_artifact_check._doubts import Doubt, warning

_STRICT = "Pass --fail-on warning to fail on it."


class ProjectDoubt(Doubt):
    MADE_ELSEWHERE = warning(
        "this list was made on another machine, and a Mac may install other packages",
        "Check the project's lock file to settle it.",
    )
    OTHER_PYTHONS_WORK = warning(
        "the project allows other Pythons, for which it installs",
        "Name the Python that you use with --python to settle it.",
    )
    COMPILES = warning("it installs on a Mac that has the compiler and libraries for it", _STRICT)
    OPTIONAL_PACKAGE = warning("the package is an optional dependency", _STRICT)
    NOT_CALLED = warning(
        "the libraries that bring this jar in do not call it directly, so they may do without it"
    )
