"""What a release asset's file name says of its project, version and platform."""

import re

from mac_artifact_check._formats.package import Claims
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import NamedPlatform, platform_in, platform_in_title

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
    """The project, version and platform in a package's name, or a file's without its suffixes."""
    version = _VERSION.search(stem)
    named = _platform(stem, version.end() if version else 0)
    if version and version.end() == len(stem) and not (named.systems and "-" in named.label):
        # In an sdist's or npm's name, such as `is-windows-1.0`, one word settles nothing.
        return Claims(stem[: version.start()].lower(), version[1])
    end = min(named.start, version.start() if version else len(stem))
    # `tool-x86_64` is for no Apple Silicon Mac, whatever its system; `tool-arm64` may be.
    settled = named.systems or named.foreign
    return Claims(
        project=stem[:end].rstrip("-_./ (").lower(),
        version=version[1] if version else "",
        targets=(Target("", named.label, named.fits_apple_silicon),) if settled else (),
        arm64=named.names_apple_silicon,
        universal=named.mac and named.universal,
    )


def _platform(stem: str, after_version: int) -> NamedPlatform:
    """The platform in the name, apart from any word of the project's, as in `linux-tools`."""
    if after_version and (named := platform_in_title(stem, after_version)).systems:
        return named
    first_word = len(_FIRST_WORD.findall(stem)[0])
    whole = platform_in_title(stem)
    rest = stem[first_word + 1 :]
    is_platform = whole.start == 0 and (
        platform_in(rest).start == 0 or not rest[:1].isalpha() or stem.startswith("x86_")
    )
    is_in_camel_case = 0 < whole.start < first_word and whole.systems and whole.cpus
    return whole if is_platform or is_in_camel_case else platform_in_title(stem, first_word)
