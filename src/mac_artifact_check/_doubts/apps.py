"""Doubts about an app's seal, its launch and Gatekeeper's verdict on it."""

from mac_artifact_check._doubts import Doubt, note, warning

_STATE_INTENT = "Pass --signing notarized to make this an error."
_OPEN_IT = "Open it on an Apple Silicon Mac to find out."


class SealDoubt(Doubt):
    INSTALLED = warning(
        "macOS checks only the installer's signature, though Apple would refuse to notarize it",
        _STATE_INTENT,
    )
    BURIED = warning("the app lies deep in the archive, and users may never open it themselves")
    ONLY_UNZIP = warning("the app is fine when users unpack it in the Finder", "", is_fact=True)
    COUNTS_AS_UNSIGNED = warning(
        "macOS treats such an app as unsigned, so users can still allow it in System Settings",
        _STATE_INTENT,
    )


class LaunchDoubt(Doubt):
    PLUG_IN = warning("the app may never load this file, or may load it in another program")
    MAY_NOT_COMPILE = warning(
        "the program may be able to run without its just-in-time compiler", _OPEN_IT
    )
    NOT_KNOWN_TO_STOP = warning("it is not known whether this alone stops the launch", _OPEN_IT)
    ROSETTA = warning("it works once the user has installed Rosetta", "", is_fact=True)
    CASE_IGNORED = warning("most Macs' disks ignore letter case", "", is_fact=True)


class SigningDoubt(Doubt):
    MAY_BE_MEANT = warning(
        "users can still allow it in System Settings, and many projects ship this way on purpose",
        "Pass --signing ad-hoc to accept any signature that is not a Developer ID, or "
        "--signing notarized to make this an error.",
        is_fact=True,
    )
    NOT_QUARANTINED = note(
        "such files mostly come through curl or a package manager, and macOS does not block those",
        _STATE_INTENT,
        is_fact=True,
    )
    MAY_BE_NOTARIZED = note(
        "it may be notarized without a stapled ticket, which only Apple's servers can tell",
        "",
        is_fact=True,
    )
    MAY_BE_NOTARIZED_AGAIN = warning(
        "it may have been notarized again since, which only Apple's servers can tell",
        "",
        is_fact=True,
    )
    MAY_NOT_BE_SENT = warning(
        "nothing says that this release is meant to be notarized", _STATE_INTENT, is_fact=True
    )
