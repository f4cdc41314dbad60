"""A wheel's Python source as text. Searching it only chooses what is worth evaluating."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import decode_source

from mac_artifact_check._errors import LimitError
from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._formats.package import File, Package, Requirement

_TEST_PATH = re.compile(r"(?:^|/)(?:_?tests?|test_?data|test_[^/]*\.py$|conftest\.py$)(?:/|$)")
_IMPORTABLE = re.compile(r"(?:\w+/)*(?!__main__)\w+\.py")
_COST_OF_OPENING = 4096  # a small file takes as long to read as this many bytes more


def is_test(name: str) -> bool:
    return bool(_TEST_PATH.search(name))


def module_name(name: str) -> str:
    """Returns the dotted name under which the file `name` is imported."""
    folder, _, leaf = name.rpartition("/")
    parts = [*folder.split("/"), leaf.partition(".")[0]]
    return ".".join(part for part in parts if part not in ("", "__init__"))


def is_public(dotted_name: str) -> bool:
    return not any(part.startswith("_") for part in dotted_name.split("."))


def installs(requirement: Requirement, package: str) -> bool:
    """Says whether a requirement is what an import, or a look-up in the metadata, stands for.

    Only a distribution's own files say what it installs. Its name nearly always holds the
    import's, as z3-solver and tensorflow-macos do.
    """
    name = package.lower().replace("_", "-")
    return f"-{name}-" in f"-{requirement.name}-" or requirement.name == f"py{name}"


def read_text(wheel: Package, file: File) -> str | None:
    """Returns a file's text, or None if it is too large or is not text."""
    with suppress(SyntaxError, ValueError, LookupError, LimitError):
        if file.size <= bounds.SOURCE_BYTES:
            return decode_source(wheel.read(file.path))
    return None


class SourceSearch:
    def __init__(self, wheel: Package) -> None:
        self._wheel = wheel
        self._searched = 0
        self.data = cache(self._read)
        self.with_word = cache(self._with_word)

    @cached_property
    def files(self) -> list[File]:
        """The modules that users may import, those nearest to the top first."""
        files = [
            file
            for path, file in self._wheel.files.items()
            if path.endswith(".py") and "/site-packages/" in path and not is_test(file.name)
            if file.size <= bounds.SOURCE_BYTES and _IMPORTABLE.fullmatch(file.name)
        ]
        return sorted(files, key=lambda f: (f.name.count("/"), "__init__" not in f.name, f.size))

    def _read(self, path: str) -> bytes:
        try:
            return self._wheel.read(path)
        except LimitError:
            return b""

    def first(self, size: int) -> Iterator[tuple[File, bytes]]:
        """Yields the modules nearest to the top, until they add up to this many bytes."""
        for file in self.files:
            yield file, self.data(file.path)
            if (size := size - file.size - _COST_OF_OPENING) < 0:
                return

    def _with_word(self, word: str) -> list[File]:
        """Returns the modules that hold this text, with no letter on either side of it."""
        if self._searched > bounds.SEARCH_BYTES:
            return []
        text = word.encode()
        whole = re.compile(rb"%b(?<![A-Za-z0-9_]%b)(?![A-Za-z])" % ((re.escape(text),) * 2))
        found = []
        for file, data in self.first(bounds.ALL_SOURCE_BYTES):
            self._searched += len(data) + 256
            if text in data and whole.search(data):
                found.append(file)
        return found

    def matching(self, word: str, pattern: bytes) -> list[File]:
        """Returns the modules that hold the word and match the pattern."""
        return [file for file in self.with_word(word) if re.search(pattern, self.data(file.path))]
