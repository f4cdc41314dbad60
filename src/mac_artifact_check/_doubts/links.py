"""Doubts about a library or a symbol that a binary needs and does not find."""

from mac_artifact_check._doubts import Doubt, harmless, note, warning

_GIVE_IT = "Checking that package along with this one would settle it."
_RUN_IT = "Running the check on a Mac with `--runtime auto` would settle it."


class LinkDoubt(Doubt):
    NOT_GIVEN = warning("the library may be in a package that is not part of this check", _GIVE_IT)
    LEANS_ON_ANOTHER = warning(
        "the file uses a package that is not part of this check, and that may have the library",
        _GIVE_IT,
    )
    MADE_BY_SCRIPT = warning(
        "the package's install script may supply the library, though some installers skip scripts"
    )
    MAY_BE_OPENED_FIRST = warning(
        "the library is in the package, and the link works if other code loads it first"
    )
    OPTIONAL_MODULE = warning("the package may work without this module")
    SIDE_PROGRAM = warning("the package's main modules load without this program")
    PLUG_IN = warning("the rest of the package loads, and this library may be an optional plug-in")
    PASSED_OVER = warning("macOS skips this library, and the file that links it loads anyway")
    DECLARED = harmless("`external-libraries` says that users are told to install the library")
    SYSTEM_COPY = harmless("macOS falls back to its own copy of the library")
    LOADED_EARLIER = harmless("the package loads that library first")


class SymbolDoubt(Doubt):
    NOT_GIVEN = warning("the symbols may be in a package that is not part of this check", _GIVE_IT)
    FIRST_CALL = warning("the file loads, and fails only if it calls one of these functions")
    HOST_MAY_HAVE_IT = warning("this may be a plug-in, whose program supplies the symbols")
    OTHER_BUILD = warning("the package has several builds of this module, and another one loads")
    LIBRARY_MAY_BE_OPENED = warning(
        "code that could not be analyzed may load the library with these symbols first", _RUN_IT
    )
    FRAMEWORK_MAY_HAVE_IT = warning("a system framework may supply the symbols", _RUN_IT)
    APPLE_NAME = note("the names are Apple's, and their framework is very likely loaded", _RUN_IT)
