"""Doubts about whether an Apple Silicon Mac ever opens a file."""

from mac_artifact_check._doubts import Doubt, note, warning


class Unneeded(Doubt):
    """Why an Apple Silicon Mac does not open the file."""

    TEST_DATA = note("the file is in a folder of tests or examples")
    OTHER_PLATFORM = note("the file is there for another platform")
    HAS_COUNTERPART = note("the package has an arm64 Mac build of the same file")
    HAS_SOURCE_TWIN = note("a Mac imports the Python file of the same name instead")
    INTEL_DOWNLOAD = note("the release has a separate download for Apple Silicon")
    NEVER_LOADED = note("the file that has this link is not loaded on Apple Silicon")


class MaybeUnused(Doubt):
    """Why the package may work without the file."""

    GUARDED_IMPORT = warning("the package carries on if this import fails")
    NAMED_FOR_OTHERS = warning("the file's path names another platform, so a Mac may not use it")
    FOREIGN_MODULE = warning("the module is built for another system, and a Mac may not import it")
    LINUX_PROGRAM = warning("a Linux file in a Mac download may be meant for a container or server")
    ROSETTA = warning("the program runs under Rosetta, and the download's name does not say arm64")
    SIDE_FILE = warning("the file is not one of the package's main programs or libraries")
    INTEL_PREBUILD = warning("the package may compile an addon on Apple Silicon, or do without one")
    INTEL_ADDON = warning("the app may never load this addon on Apple Silicon")
    REBUILT = warning("the package's install script may build this file again")
    UNMENTIONED = warning("none of the package's code mentions this file")
    ONE_OF_SEVERAL = warning("the package has arm64 code too, and may choose that instead")
    INTEL_EXTRA = warning("the wheel serves Intel Macs too, and its modules do not link this file")
