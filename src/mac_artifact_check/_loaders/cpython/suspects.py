"""Chooses which modules of a wheel to evaluate, so that a sound wheel costs next to nothing.

The words here never decide anything: a module that has them is only looked at.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from posixpath import basename, dirname
from typing import NamedTuple

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.cpython.sources import SourceSearch
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._platforms import without_platform

LOAD_WORDS = (
    "CDLL",
    "cdll",
    "PyDLL",
    "dlopen",
    "load_library",
    "load_op_library",
    "load_extension",
)
_MISUSE_WORDS: tuple[bytes, ...] = (b"_stret", b"_fpret", b"$INODE64", b"libcrypto", b"libssl")
_MISUSE_WORDS += tuple(
    b"%b%b%b" % (q, name, q) for name in (b"crypto", b"ssl") for q in (b"'", b'"')
)
_PROCESSOR_WORDS = (b"platform.processor()", b"uname().machine", b"uname()[4]", b"uname()[-1]")
_PATH_WORDS = (b"__file__", b"resources", b"resource_filename")
# How much source is searched, nearest to the top first, where extension modules do the main work.
_BESIDE_EXTENSIONS = 256 << 10
_WITHOUT_EXTENSIONS = 32 << 20
_MOST_NAMES = 16
_IMPORT = re.compile(
    r"(?m)^([ \t]{0,12})(?:from (\.*+)([\w.]*+) import[( \n]{1,32}(\w*)|import ([\w.]+))"
)


class Suspects(NamedTuple):
    on_their_own: list[File]  # may misuse macOS, test the processor or import an absent module
    loaders: list[File]  # worth evaluating until the wheel's libraries are accounted for


def name_words(file: File) -> list[str]:
    """Returns what code may call a file: its stem, with and without `lib`, version and platform."""
    stem = basename(file.path).partition(".")[0]
    bare = re.sub(r"[-_\d]+$", "", without_platform(stem))
    words = [stem, bare, bare.removeprefix("lib")]
    if file.macho and not file.arm64:  # another language's loader may be given its folder
        words += file.name.split("/")[1:-1][-1:]
    return [word for word in dict.fromkeys(words) if len(word) > 1]


def opening_patterns(files: Sequence[File]) -> tuple[str, ...]:
    """Returns patterns for the functions that may open these files, the likeliest first."""
    names = "|".join(re.escape(word) for file in files[:_MOST_NAMES] for word in name_words(file))
    paths = r"__file__|resources?[._]|machine\(|chmod"
    return "|".join(LOAD_WORDS), *([paths, rf"[\"'/](?:{names})\b"] if names else [])


def loader_modules(
    wheel: Package, search: SourceSearch, spare: Sequence[File], *, has_extensions: bool
) -> Suspects:
    """Returns the modules that may open a library, or may go wrong only on Apple Silicon.

    `spare` holds the native files that are neither an extension module nor linked by anything.
    """
    names = {word.encode() for file in spare[:_MOST_NAMES] for word in name_words(file)}
    is_absent = _absence_test(wheel) if wheel.claims.arm64 else lambda module: False
    may_lack_a_file = bool(spare) or wheel.claims.arm64
    inits = {f.name.removesuffix("/__init__.py"): f for f in search.files if "__init__" in f.name}

    def may_define(package: str, name: str) -> bool:
        data = search.data(inits[package].path) if package in inits else b""
        return any(word in data for word in (name.encode(), b"import *", b"__getattr__"))

    always, loading, naming = [], [], []
    for file, data in search.first(_BESIDE_EXTENSIONS if has_extensions else _WITHOUT_EXTENSIONS):
        loads = _loads(data)
        named = any(word in data for word in names)
        if (
            (loads and any(word in data for word in _MISUSE_WORDS))
            # With no file to choose, a processor in an f-string is only being printed.
            or data.count(b"machine()") > (0 if spare else data.count(b"machine()}"))
            or any(word in data for word in _PROCESSOR_WORDS)
            or any(
                map(is_absent, _own_imports(file, data, may_define, top_level_only=has_extensions))
            )
        ):
            always.append(file)
        elif loads and (named or (may_lack_a_file and not has_extensions)):
            loading.append(file)
        elif named and not has_extensions and any(word in data for word in _PATH_WORDS):
            naming.append(file)
    # A library that the top of a large package does not load may have a loader further down.
    for file in filter(runs_on_mac, spare[:_MOST_NAMES] if has_extensions else ()):
        words = name_words(file)
        if not any(word.encode() in search.data(each.path) for each in loading for word in words):
            deeper = (each for word in words for each in search.with_word(word))
            loading += (each for each in deeper if _loads(search.data(each.path)))
    return Suspects(always, list(dict.fromkeys([*loading, *naming])))


def _loads(source: bytes) -> bool:
    return any(word.encode() in source for word in LOAD_WORDS)


def _own_imports(
    file: File, data: bytes, may_define: Callable[[str, str], bool], *, top_level_only: bool
) -> Iterator[str]:
    """Yields the paths of the modules of its own package that a source seems to import."""
    package = file.name.split("/")[:-1]
    for indent, dots, source, first_name, plain in _IMPORT.findall(data.decode(errors="replace")):
        base = package[: len(package) - len(dots) + 1] if dots else []
        parts = [*base, *filter(None, (source or plain).split("."))]
        if not (indent and top_level_only) and parts[:1] == package[:1]:
            yield "/".join(parts)
            # `from . import name` needs a file, unless the package's `__init__.py` gives the name.
            if (
                first_name
                and parts == package
                and (
                    "__init__" in file.name
                    or not top_level_only
                    or not may_define("/".join(parts), first_name)
                )
            ):
                yield "/".join([*parts, first_name])


def _absence_test(wheel: Package) -> Callable[[str], bool]:
    """Returns a test of whether a module has no file or folder, nor a parent that may make it."""
    stubs_count = any(file.macho for file in wheel.files.values())
    names = (file.name for file in wheel.files.values())
    files = {name.partition(".")[0] for name in names if stubs_count or not name.endswith(".pyi")}
    folders: set[str] = set()
    for name in {name.rpartition("/")[0] for name in files}:
        while name and name not in folders:
            folders.add(name)
            name = name.rpartition("/")[0]
    return lambda path: not (path in files or path in folders or dirname(path) in files)
