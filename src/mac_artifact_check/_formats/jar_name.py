"""What a jar's file name says: artifact-version[-classifier].jar."""

import re
from typing import NamedTuple

from mac_artifact_check._formats.package import Claims, Origin
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import System, platform_in, platform_in_title

# A version starts at a digit that follows a hyphen, and takes in build numbers and qualifiers.
_QUALIFIER = r"\d[^-]*|snapshot|final|ga|release|(?:rc|cr|m|ea|alpha|beta|preview|dev)[\d.+]*"
_NAME = re.compile(
    rf"(?P<project>.+?)-(?P<version>v?\d+(?:\.[^-]*)?(?:-(?:{_QUALIFIER}))*)(?:-(?P<classifier>.+))?",
    re.IGNORECASE,
)


class JarName(NamedTuple):
    project: str  # without the platform that may end it
    version: str
    classifier: str
    platform: str

    @property
    def claims(self) -> Claims:
        """With the platform in the classifier or, as some projects have it, ending the name."""
        spelled = self.classifier if platform_in(self.classifier).systems else self.platform
        named = platform_in(spelled)
        targets = (Target("", spelled, named.fits_apple_silicon),) if named.systems else ()
        return Claims(self.project, self.version, targets, arm64=named.names_apple_silicon)


def parse_name(origin: Origin) -> JarName:
    stem = origin.name.rpartition("/")[2].rpartition(".")[0]
    # Of several places where a version might start, a dotted one is the likeliest.
    start = re.search(r"-v?\d+\.", stem)
    offset = max(start.start() - 1, 0) if start else 0
    if match := _NAME.fullmatch(stem, offset):
        project, version = stem[:offset] + match["project"], match["version"]
        classifier = match["classifier"] or ""
    else:
        words = re.fullmatch(r"(.+?)(?:-(sources|javadoc|all|shaded|uber))?", stem)
        project, classifier = (words[1], words[2] or "") if words else (stem, "")
        version = ""
    project, platform = _split_platform(origin.project or project)
    classifier = (origin.classifier or classifier).lower()
    return JarName(project, origin.version or version, classifier, platform)


def _split_platform(project: str) -> tuple[str, str]:
    """Splits `skiko-runtime-macos-arm64` before its platform."""
    named = platform_in_title(project, project.rfind(":") + 2)
    # A jar such as `kotlin-stdlib-wasm` or `rx-ios` is about that system, and runs anywhere.
    is_build = named.cpus or named.systems - {System.OTHER}
    if named.systems and is_build and named.end == len(project):
        return project[: named.start].rstrip("-_."), project[named.start :]
    return project, ""
