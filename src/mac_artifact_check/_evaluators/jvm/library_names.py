"""What a native library's path says of its platform, and its name without that."""

import re
from collections.abc import Iterable
from functools import lru_cache
from posixpath import commonprefix, split

from mac_artifact_check._formats.package import File
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._platforms import names_intel, names_mac, with_cpu, without_platform
from mac_artifact_check._platforms.words import Cpu, phrases

_SUFFIX = re.compile(r"\.(?:so|dll|dylib|jnilib|exe)(?![a-z0-9])")
_COMPRESSED = re.compile(r"(.+)\.(?:[gx]z|bz2|zstd?|lz4|lzma|br)")


@lru_cache(maxsize=4096)
def library_words(path: str) -> tuple[str, ...]:
    """Return the words of a file's name, without its platform, version, `lib` and suffix."""
    leaf = _SUFFIX.sub("", path.rpartition("/")[2].lower().removeprefix("lib"))
    return tuple(re.findall(r"[a-z][a-z0-9]*", without_platform(leaf)))


def library_key(path: str) -> str:
    """Return a name that is the same for every platform's build of one library."""
    # `gdx64` may be `gd` for x64 or `gdx` for 64 bits, so a last `x` never counts.
    return "".join(library_words(path)).removesuffix("arm").removesuffix("x")


def compressed_key(path: str) -> str:
    """Return the key of what a file such as `liba.dylib.gz` holds, and nothing for other files."""
    return library_key(found[1]) if (found := _COMPRESSED.fullmatch(path)) else ""


def is_left_behind(path: str, asked: str, loader: str) -> bool:
    """Whether shading moved a loader to another package, and did not rename this file to match.

    Such a loader starts the name that it asks for with its own package.
    """
    (folder, leaf), (asked_folder, asked_leaf) = split(path), split(asked)
    same_end = commonprefix([leaf[::-1], asked_leaf[::-1]])[::-1]
    start = asked_leaf.removesuffix(same_end).removeprefix("lib").strip("_")
    package = loader.replace("_", "_1").replace("/", "_")  # as JNI spells it
    is_named = len(library_words(same_end)) >= min(len(library_words(leaf)), 2) > 0
    is_package = package.startswith(start) and start.startswith(loader.partition("/")[0])
    return folder == asked_folder and is_package and is_named


def arm64_twin(path: str, others: Iterable[str]) -> str:
    """Return an Intel build's path with arm64 as `others` spell it, if the path names a CPU."""
    spellings = (
        other[word.start : word.end]
        for other in others
        for phrase in phrases(other)
        for word in phrase
        if word.meaning is Cpu.ARM64 and not word.is_ambiguous
    )
    return with_cpu(path, next(spellings, "aarch64")) if names_intel(path) else ""


def is_for_macos(file: File) -> bool:
    """Whether it is a Mach-O file, and not one for iOS or its like."""
    platforms = file.image.platforms if file.image else ()
    return file.macho is not None and (not platforms or "macOS" in platforms)


def has_mac_name(file: File) -> bool:
    return names_mac(file.path) or file.path.endswith((".dylib", ".jnilib"))


def has_arm64(file: File) -> bool:
    return file.arm64 is not None and is_for_macos(file)


def is_program(file: File) -> bool:
    return file.image is not None and file.image.file_type is FileType.EXECUTABLE
