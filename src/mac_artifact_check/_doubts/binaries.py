"""Doubts about how a file is built, named or packed."""

from mac_artifact_check._doubts import Doubt, harmless, warning

_RUN_IT = "Running the check on that macOS with `--runtime auto` would settle it."


class BinaryDoubt(Doubt):
    ARM64E = warning("only some macOS versions refuse arm64e code", _RUN_IT)
    REFUSAL_UNCONFIRMED = warning(
        "only bug reports say that macOS refuses it, and Apple's source code does not", _RUN_IT
    )
    ONLY_LAST_PAGE = warning(
        "macOS 26 and earlier run such a file, and macOS 27 kills some but not all of them", _RUN_IT
    )
    TOLERATED = harmless("macOS refuses this flaw only in files that are built with a newer SDK")
    NO_MINIMUM_SET = warning(
        "an older macOS still loads the file, unless it uses something which that macOS lacks",
        "Set `--min-macos` to the oldest macOS that you support to make this an error.",
    )
    SAME_MAJOR = harmless("only the minor version is newer, which a wheel's tag cannot express")
    NONE_PROMISED = harmless("it is no newer than the oldest major macOS that is being checked")
    OLDER_METAL_LIBRARY = warning(
        "a Metal library for older systems is in the same folder, and may be chosen there"
    )
    TWO_RUNTIMES = warning(
        "two such copies sometimes work together",
        "A `--test-command` that uses both in one process would settle it.",
    )


class PackingDoubt(Doubt):
    ONLY_INTEL_SUFFERS = warning(
        "Apple Silicon is not affected", "Pass `--fail-on warning` to fail on it.", is_fact=True
    )
    TAGS_DIFFER = warning(
        "installers go by the file name, so the wheel installs and loads",
        "Pass `--fail-on warning` to fail on it.",
        is_fact=True,
    )
    TAGS_BOTH_FIT = harmless("the tags in both the name and WHEEL suit Apple Silicon")
    CLASH_MAY_BE_UNUSED = warning("the file that is lost may never be used")
    OTHER_PYTHONS_BUILT = warning(
        "the module is built for several Pythons, so the others may be left out on purpose"
    )
    SOURCE_TWIN = warning("those Pythons import the Python file of the same name instead")
    ONLY_PIP_DROPS_BIT = warning(
        "uv keeps the exec bit; pip drops it, since the zip does not mark this as a regular file"
    )
    CALLS_CHMOD = warning("the package's own code calls chmod, and may set the bit itself")
    MAY_BE_COPIED = warning("the file is not where programs are run from, and may be copied first")
