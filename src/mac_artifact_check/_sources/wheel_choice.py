"""Which of a release's wheels are meant for an Apple Silicon Mac, going by their names."""

import re

from mac_artifact_check._platforms import platform_in


def tags_of(name: str) -> tuple[str, str, str]:
    """The Python, ABI and platform parts of a wheel's name; empty for any other file."""
    match = re.search(r"-([^-]+)-([^-]+)-([^-]+)\.whl$", name.lower())
    return (match[1], match[2], match[3]) if match else ("", "", "")


def claims_apple_silicon(name: str) -> bool:
    """Whether it is meant for such a Mac, even by a tag that no installer takes."""
    return any(
        platform == "any" or _is_arm64_mac(platform) for platform in tags_of(name)[2].split(".")
    )


def _is_arm64_mac(platform: str) -> bool:
    named = platform_in(platform)
    # In a wheel's tag, `universal` and `fat` are older mixes of Intel and PowerPC.
    return named.mac and (named.arm64 or "universal2" in platform)
