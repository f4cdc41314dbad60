"""What a jar's file name says: artifact-version[-classifier].jar."""

import re
from typing import NamedTuple

from mac_artifact_check._formats.package import Origin

# A version starts at a digit that follows a hyphen, and takes in build numbers and qualifiers.
_QUALIFIER = r"\d[^-]*|snapshot|final|ga|release|(?:rc|cr|m|ea|alpha|beta|preview|dev)[\d.+]*"
_NAME = re.compile(
    rf"(?P<project>.+?)-(?P<version>v?\d+(?:\.[^-]*)?(?:-(?:{_QUALIFIER}))*)(?:-(?P<classifier>.+))?",
    re.IGNORECASE,
)
_PLATFORM_SUFFIX = re.compile(
    r"[-_.]((?:osx|macosx?|mac|darwin|linux|alpine|windows|win|freebsd|android)(?:32|64)?"
    r"(?:[-_.](?:x86[-_]64|x86|x64|amd64|aarch_?64|arm\w*|ppc\w*|s390x|riscv64|musl|universal2?))*)$",
    re.IGNORECASE,
)


class JarName(NamedTuple):
    project: str  # without the platform that may end it
    version: str
    classifier: str
    platform: str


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
    project = origin.project or project
    platform = _PLATFORM_SUFFIX.search(project)
    return JarName(
        project[: platform.start()] if platform else project,
        origin.version or version,
        (origin.classifier or classifier).lower(),
        platform[1] if platform else "",
    )
