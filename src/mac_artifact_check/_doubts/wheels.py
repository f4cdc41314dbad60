"""Doubts about what a wheel's own Python code needs on Apple Silicon."""

from mac_artifact_check._doubts import Doubt, warning


class CodeDoubt(Doubt):
    CARRIES_ON = warning("the package's code carries on without it")
    ONLY_IF_CALLED = warning("it fails only if that function is called")
    MAY_BE_UNREACHED = warning("importing the package was not seen to reach the code that needs it")
    PATH_MAY_BE_UNUSED = warning("the code computes this path, and was not seen to open it")
    NOT_CONFIRMED = warning(
        "the wheel has no such file for any platform, so users may be meant to supply it"
    )
    REQUIREMENT_MAY_HAVE_IT = warning(
        "a package that it requires may install that module",
        "To settle it, add that package to the check, as in `--with pkg:pypi/NAME`.",
    )
