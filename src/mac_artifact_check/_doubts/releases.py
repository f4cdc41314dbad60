"""Doubts about what a release lacks, and about the versions that it requires."""

from mac_artifact_check._doubts import Doubt, harmless, note, warning

_STRICT = "Pass --fail-on warning to fail on it."
_CHECK_INSIDE = "Unpack it and check its contents to settle it."


class ReleaseDoubt(Doubt):
    RARE_PYTHON = warning("few people use those Pythons on Apple Silicon", _STRICT)
    LINUX_NATIVES_ONLY = warning(
        "the jar may not need native code on a Mac",
        "Check it again without --partial, so that its loader is followed.",
    )
    LOADER_UNSURE = warning(
        "the jar's loader may have moved with it",
        "A run on a Mac (--runtime auto) would settle it.",
    )
    MAY_COMPILE = warning("the package's install script may compile an addon instead")
    MAY_DO_WITHOUT = warning(
        "the package may build its own code on Apple Silicon, or do without",
        "Check it together with its platform packages to settle it.",
    )
    MAY_NEED_NO_CODE = warning(
        "it may be meant to hold only scripts, headers or data",
        "Check it together with the same file for another platform to settle it.",
    )
    NO_BUILD_HAS_CODE = harmless("the same file for other platforms holds none either")
    JUDGED_APART = warning(
        "its scripts or portable code may work without them",
        "Check the two files in one job to settle it.",
    )
    HAS_FALLBACK = warning("its Python code may work without the compiled modules", _STRICT)
    NEWER_MACOS_INSTALLS = warning("it installs on the newer versions being checked", _STRICT)
    CONTENTS_UNKNOWN = warning("what it holds may be sound", _CHECK_INSIDE)
    PLATFORM_UNKNOWN = note("its name does not say that it is for a Mac", _CHECK_INSIDE)


class VersionDoubt(Doubt):
    ONLY_AN_EXTRA = warning("only users who ask for an extra install that package", _STRICT)
    MAY_SHIP_APART = warning(
        "the two files may not be meant to be installed together",
        "Pass the other one with --with to make this an error.",
    )
