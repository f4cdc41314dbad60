"""Doubts about what a release lacks, and about the versions that it requires."""

from mac_artifact_check._doubts import Doubt, warning

_STRICT = "Pass --fail-on warning to fail on it."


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


class VersionDoubt(Doubt):
    ONLY_AN_EXTRA = warning("only users who ask for an extra install that package", _STRICT)
    MAY_SHIP_APART = warning(
        "the two files may not be meant to be installed together",
        "Pass the other one with --with to make this an error.",
    )
