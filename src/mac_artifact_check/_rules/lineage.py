"""Recognises an artifact, or a file in one, across versions and platforms."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from mac_artifact_check import _platforms as naming
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._model import Artifact

Line = tuple[str, frozenset[str]]  # a family, and the words that name a product in it

_INCIDENTAL = re.compile(
    r"v?\d+\w*|[0-9a-f]*\d[0-9a-f]{6,}|(?:alpha|beta|rc|dev|pre)\d*|snapshot|final"
    r"|aarch|arm|os|x|unknown|pc|gnu|musl|glibc"
)


def family(format: str) -> str:
    return format if format in ("wheel", "jar", "npm", "conda") else "asset"


def line_of(artifact: Artifact) -> Line:
    """What a product's artifacts share, whatever their version, classifier or platform."""
    project = artifact.project.rpartition(":")[2]  # a local jar does not know its group
    exact = artifact.format in ("wheel", "conda")
    return family(artifact.format), frozenset([project]) if exact else words(project)


def by_line(artifacts: Iterable[Artifact]) -> dict[Line, list[Artifact]]:
    """Checksums, source archives and the like belong to none."""
    lines = defaultdict(list)
    for artifact in artifacts:
        if artifact.format != "other" or artifact.targets:
            lines[line_of(artifact)].append(artifact)
    return dict(lines)


def words(name: str) -> frozenset[str]:
    """A name without its version, hash and platform."""
    return frozenset(filter(_is_essential, re.findall(r"[^\W_]+", name.lower())))


@cache
def _is_essential(word: str) -> bool:
    tests = (naming.names_mac, naming.names_arm64, naming.names_universal)
    names_platform = naming.names_other_platform(word) or any(test(word) for test in tests)
    return not (names_platform or _INCIDENTAL.fullmatch(word))


def library_of(path: str) -> frozenset[str]:
    """The same for libfoo.1.dylib, libfoo-2.so and foo.dll."""
    stem = path.rpartition("/")[2].removeprefix("lib").partition(".")[0]
    return frozenset(word.rstrip("0123456789") for word in words(stem)) or frozenset([stem])


def natives_of(package: Package) -> dict[str, File]:
    """Its binaries for any platform, those in bundled jars too, by the name that reports show."""
    jars = package.nested if package.format != "jar" else ()
    return {
        prefix + file.name: file
        for prefix, each in (("", package), *((f"{jar.origin.name}!/", jar) for jar in jars))
        for file in each.files.values()
        if file.macho or file.content in (Content.ELF, Content.PE)
    }


def serves(artifact: Artifact) -> bool:
    """Whether it is a build for Apple Silicon, as opposed to one for any platform."""
    native = any(target.apple_silicon and target.platform != "any" for target in artifact.targets)
    return native or bool(artifact.arm64_files)


def is_minor_runtime(runtime: str) -> bool:
    """PyPy and the like, and the CPythons that predate Apple Silicon."""
    version = re.fullmatch(r"(?:cp|py)3(\d*)t?(-abi3)?", runtime)
    return not version or (not version[2] and runtime[:2] == "cp" and int(version[1] or 9) < 9)


def in_order(runtimes: Iterable[str]) -> list[str]:
    return sorted(set(runtimes), key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(4), name))
