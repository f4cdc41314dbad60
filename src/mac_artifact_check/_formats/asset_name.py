"""What a release asset's file name says of its project, version and platform."""

import re

from mac_artifact_check._formats import naming
from mac_artifact_check._formats.package import Claims
from mac_artifact_check._model import Target

_SUFFIXES = re.compile(
    r"(?:\.(?:tar|t[gx]z|tbz2?|tzst|gz|bz2|xz|zst|zip|7z|exe|msi|dmg|pkg|deb|rpm|appimage"
    r"|dylib|so|dll|node|bin|app))+$",
    re.IGNORECASE,
)
_VERSION = re.compile(
    r"(?:^|[-_.@ ])v?(\d+(?:\.\d+)+(?:[-.]?(?:alpha|beta|rc|dev|pre|snapshot)(?:[-.]?\d+)?)?)",
    re.IGNORECASE,
)
_FIRST_WORD = re.compile(r"[^-_. ]*")


def stem_of(name: str) -> str:
    return _SUFFIXES.sub("", name.rpartition("/")[2])


def claims_in(stem: str) -> Claims:
    """`stem` is a file name without its suffixes, or a package's name."""
    version = _VERSION.search(stem)
    start = _platform_start(stem, version.end() if version else 0)
    words = stem[start:]
    target = naming.platform_of(words) or _cpu_alone(words)
    if version and version.end() == len(stem) and not (target and "-" in target.platform):
        # In an sdist's or npm's name, such as `is-windows-1.0`, one word settles nothing.
        return Claims(stem[: version.start()].lower(), version[1])
    end = min(start + naming.first_word(words), version.start() if version else len(stem))
    mac = bool(target and target.apple_silicon and naming.names_mac(words))
    return Claims(
        project=stem[:end].rstrip("-_./ ").lower(),
        version=version[1] if version else "",
        targets=(target,) if target else (),
        arm64=mac and (naming.names_arm64(words) or naming.names_universal(words)),
        universal=mac and naming.names_universal(words),
    )


def _platform_start(stem: str, after_version: int) -> int:
    """A project may be named for a system, as `ios-deploy` and `apple-codesign` are."""
    if after_version and naming.platform_of(stem[after_version:]):
        return after_version
    first = len(_FIRST_WORD.findall(stem)[0])
    rest = stem[first + 1 :]
    is_platform = naming.first_word(stem) == 0 and (
        naming.first_word(rest) == 0 or not rest[:1].isalpha() or stem.startswith("x86_")
    )
    return 0 if is_platform else first


def _cpu_alone(words: str) -> Target | None:
    """`tool-x86_64` is for no Apple Silicon Mac, whatever its system; `tool-arm64` may be."""
    if not naming.names_other_platform(words):
        return None
    return Target("", words[naming.first_word(words) :], False)
