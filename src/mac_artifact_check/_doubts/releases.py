"""Doubts about what a release lacks, and about the versions that it requires."""

from mac_artifact_check._doubts import Doubt, harmless, note, warning

_STRICT = "Pass `--fail-on warning` to fail on it."
_CHECK_INSIDE = "To find out, unpack it and check its contents."


class ReleaseDoubt(Doubt):
    RARE_PYTHON = warning("few people use those Pythons on Apple Silicon", _STRICT)
    LINUX_NATIVES_ONLY = warning(
        "the jar may not need native code on a Mac",
        "To find out, check the jar again without `--partial`.",
    )
    LOADER_UNSURE = warning(
        "the code that loads it may have been changed to match",
        "To find out, run the check on a Mac with `--runtime auto`.",
    )
    MAY_COMPILE = warning("the package's install script may compile an addon instead")
    MAY_DO_WITHOUT = warning(
        "the package may compile its native code on Apple Silicon, or work without it",
        "To find out, check it together with its platform packages.",
    )
    MAY_NEED_NO_CODE = warning(
        "it may be meant to hold only scripts, headers or data",
        "To find out, check it together with the same file for another platform.",
    )
    NO_BUILD_HAS_CODE = harmless("the same file for other platforms holds none either")
    JUDGED_APART = warning(
        "the scripts or other code in it may work without a native program",
        "To find out, check the two files in one job.",
    )
    HAS_FALLBACK = warning("its Python code may work without the compiled modules", _STRICT)
    NEWER_MACOS_INSTALLS = warning("it installs on the newer versions being checked", _STRICT)
    CONTENTS_UNKNOWN = warning("the part that could not be opened may be fine", _CHECK_INSIDE)
    PLATFORM_UNKNOWN = note("its name does not say that it is for a Mac", _CHECK_INSIDE)


class VersionDoubt(Doubt):
    ONLY_AN_EXTRA = warning("only users who ask for an extra install that package", _STRICT)
    MAY_SHIP_APART = warning(
        "the two files may not be meant to be installed together",
        "If they are, pass the other one with `--with` to make this an error.",
    )
