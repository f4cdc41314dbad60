"""Doubts about a requirement that an Apple Silicon Mac cannot simply download."""

from mac_artifact_check._doubts import Doubt, harmless, warning

_STRICT = "Pass --fail-on warning to fail on it."


class RequirementDoubt(Doubt):
    MAY_COMPILE = warning("it installs if the user has the tools to compile it", _STRICT)
    OTHER_PYTHONS = warning(
        "it may install on the other Pythons that the wheel admits",
        "Name the Pythons that you support with --python to make this an error.",
    )
    NO_MINIMUM_SET = warning(
        "it installs on newer versions of macOS",
        "Set --min-macos to the oldest macOS that you support to make this an error.",
    )
    MAY_DO_WITHOUT = warning("the package may work on a Mac without it", _STRICT)
    OLDER_VERSION = harmless("the requirement allows an older version that has a wheel")
    BUILT_EVERYWHERE = harmless("every platform builds it from source, and it may be pure Python")
