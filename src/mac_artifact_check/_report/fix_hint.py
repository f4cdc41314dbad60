"""What a report says about the findings that the `fix` command can mend."""

from collections.abc import Sequence
from posixpath import normpath

from mac_artifact_check._model import SEVERITIES, Finding
from mac_artifact_check._text import shell_word


def advice(finding: Finding) -> str:
    """The finding's advice, without the last part that makes sense only beside its commands."""
    return finding.advice.removesuffix(finding.about_commands).rstrip()


def fix_line(finding: Finding) -> str:
    if not finding.fix_arguments:
        return ""
    needs = " ".join(map(shell_word, finding.fix_needs))
    if not needs:
        return "The `fix` command can do this for you."
    if any(flag.startswith("--library") for flag in finding.fix_needs):
        return f"The `fix` command can do this if you have an arm64 copy and pass `{needs}`."
    if "--raise-min-macos" in finding.fix_needs:
        return (
            f"Or `fix {needs}` can tag the wheel for the later macOS, which shuts out everyone "
            "who has an earlier one. A tag names only major versions, so 15.4 would become 26."
        )
    return f"The `fix` command can do this if you pass `{needs}`."


def fix_command(findings: Sequence[Finding]) -> str:
    """One shell line that mends all it can, or nothing if it can mend none.

    A further flag is included only if one of the worst findings needs it, and one that shuts out
    users only if an error does.
    """
    mendable = [
        each
        for each in findings
        if each.fix_arguments
        and (each.severity == "error" or "--raise-min-macos" not in each.fix_needs)
    ]
    if not mendable:
        return ""
    worst = min((finding.severity for finding in mendable), key=SEVERITIES.index)
    words = [word for finding in mendable for word in finding.fix_arguments]
    words += [flag for each in mendable if each.severity == worst for flag in each.fix_needs]
    specs_first = sorted(dict.fromkeys(words), key=lambda word: word.startswith("--"))
    # `fix` refuses to write into a folder that it is mending.
    folders = set(map(normpath, specs_first))
    out_dir = "../fixed" if "." in folders else "fixed-again" if "fixed" in folders else "fixed"
    return f"mac-artifact-check fix {' '.join(map(shell_word, specs_first))} --out-dir {out_dir}"
