"""Doubts about how a file is built, named or packed."""

from mac_artifact_check._doubts import Doubt, harmless, warning

_RUN_IT = "A run on that macOS (--runtime auto) would settle it."


class BinaryDoubt(Doubt):
    ARM64E = warning("only some macOS versions refuse arm64e code", _RUN_IT)
    REFUSAL_UNCONFIRMED = warning(
        "the refusal is known from bug reports, and not from Apple's source", _RUN_IT
    )
    TOLERATED = harmless("macOS tolerates this flaw in a file built with this SDK")
    NO_MINIMUM_SET = warning(
        "macOS loads the file anyway, and it fails only if it uses something newer",
        "Set --min-macos to the oldest macOS that you support to make this an error.",
    )
    NO_PROMISE_BROKEN = harmless("the file works on the major macOS versions that are promised")
    OLDER_METAL_LIBRARY = warning(
        "a Metal library for older systems is in the same folder, and may be chosen there"
    )
    TWO_RUNTIMES = warning(
        "some pairs of runtimes get along",
        "A --test-command that uses both in one process would settle it.",
    )


class PackingDoubt(Doubt):
    ONLY_INTEL_SUFFERS = warning(
        "Apple Silicon is not affected", "Pass --fail-on warning to fail on it.", is_fact=True
    )
    TAGS_DIFFER = warning(
        "installers go by the file name, so the wheel installs and loads",
        "Pass --fail-on warning to fail on it.",
        is_fact=True,
    )
    TAGS_BOTH_FIT = harmless("the tags in both places suit Apple Silicon")
    CLASH_MAY_BE_UNUSED = warning("the file that is lost may never be used")
    OTHER_PYTHONS_BUILT = warning(
        "the module is built for several Pythons, so the others may be left out on purpose"
    )
    SOURCE_TWIN = warning("those Pythons import the Python file of the same name instead")
    ONLY_PIP_DROPS_BIT = warning(
        "only pip drops the exec bit, as the file's mode lacks the regular-file flag; uv keeps it"
    )
    CALLS_CHMOD = warning("the package's own code calls chmod, and may set the bit itself")
    MAY_BE_COPIED = warning("the file is not where programs are run from, and may be copied first")
