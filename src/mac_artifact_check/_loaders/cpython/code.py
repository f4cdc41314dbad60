"""What a wheel's Python source says about its native files. The source is read, never run."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from mac_artifact_check._formats.package import Package

_TEST_PATH = re.compile(r"(?:^|/)(?:_?tests?|test_?data|test_[^/]*\.py$|conftest\.py$)(?:/|$)")
_MAX_SOURCE_BYTES = 2 << 20  # anything larger is generated data, and costly to parse
_WORD = re.compile(rb"[\w+-]+")


class Importance(IntEnum):
    NEVER_IMPORTED = 0
    GUARDED = 1  # in a function, under a condition, or with its failure caught
    UNGUARDED = 2


def is_test(name: str) -> bool:
    return bool(_TEST_PATH.search(name))


def module_name(name: str) -> str:
    """The dotted name under which the file `name` is imported."""
    folder, _, leaf = name.rpartition("/")
    parts = [*folder.split("/"), leaf.partition(".")[0]]
    return ".".join(part for part in parts if part not in ("", "__init__"))


class PythonCode:
    def __init__(self, wheel: Package) -> None:
        self._wheel = wheel
        self._imports: dict[str, dict[str, Importance]] = {}

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        return {
            file.name: self._wheel.read(path)
            for path, file in self._wheel.files.items()
            if path.endswith(".py") and file.size <= _MAX_SOURCE_BYTES and not is_test(file.name)
        }

    @cached_property
    def _names_by_word(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for name, source in self._sources.items():
            for word in set(_WORD.findall(source)):
                index[word].append(name)
        return index

    def _with_word(self, word: str) -> list[str]:
        return self._names_by_word.get(word.encode(), [])

    def mentions(self, word: str, *patterns: bytes) -> bool:
        """Whether one source file has this whole word and matches every pattern."""
        sources = (self._sources[name] for name in self._with_word(word))
        return any(all(re.search(pattern, source) for pattern in patterns) for source in sources)

    def importance(self, module: str) -> Importance:
        """An import counts as guarded if the importing module is itself only imported so."""
        best = Importance.NEVER_IMPORTED
        for importer, importance in self._importers(module):
            if importance is Importance.UNGUARDED:
                uses = {importance for _, importance in self._importers(importer)}
                private = importer.rpartition(".")[2].startswith("_")
                if not (private and uses == {Importance.GUARDED}):
                    return importance
            best = Importance.GUARDED
        return best

    def _importers(self, module: str) -> Iterator[tuple[str, Importance]]:
        for name in self._with_word(module.rpartition(".")[2]):
            if name not in self._imports:
                self._imports[name] = _imports_of(name, self._sources[name])
            if importance := self._imports[name].get(module):
                yield module_name(name), importance


def _imports_of(name: str, source: bytes) -> dict[str, Importance]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    package, unguarded = name.split("/")[:-1], set(_unguarded(tree.body))
    imports: dict[str, Importance] = {}
    for node in ast.walk(tree):
        importance = Importance.UNGUARDED if node in unguarded else Importance.GUARDED
        for module in _imported(node, package):
            imports[module] = max(importance, imports.get(module, importance))
    return imports


def _imported(node: ast.AST, package: list[str]) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if not isinstance(node, ast.ImportFrom):
        return []
    base = package[: len(package) - node.level + 1] if node.level else []
    parent = [*base, node.module] if node.module else base
    return [".".join(parent), *(".".join([*parent, alias.name]) for alias in node.names)]


def _unguarded(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if isinstance(statement, ast.With) and "suppress" not in ast.dump(statement.items[0]):
            yield from _unguarded(statement.body)
        elif isinstance(statement, ast.Try) and all(
            isinstance(handler.body[-1], ast.Raise) for handler in statement.handlers
        ):
            yield from _unguarded(statement.body)  # the failure is only reworded
        elif isinstance(statement, ast.If) and "__package__" in ast.dump(statement.test):
            yield from _unguarded(statement.body)  # SWIG's choice of a relative import
