"""Doubts that follow from the user's settings. `{version}` is filled in by the policy."""

from mac_artifact_check._doubts import Doubt, note, warning


class SettingDoubt(Doubt):
    OPTIONAL = warning(
        "the config file lists it under `optional`",
        "Take it off that list to have it judged like the other files.",
    )
    OLDER_MACOS = warning(
        "macOS {version} is older than the versions being checked",
        "Pass `--min-macos {version}` to make it an error.",
        is_fact=True,
    )
    NEWER_MACOS = warning(
        "macOS {version} is newer than the versions being checked",
        "Pass `--max-macos {version}` to make it an error.",
        is_fact=True,
    )
    NOT_CLAIMED = note(
        "it affects only macOS versions older than the one that the artifact asks for",
        "",
        is_fact=True,
    )
