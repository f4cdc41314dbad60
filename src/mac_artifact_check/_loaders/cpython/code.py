"""What a wheel's Python source says about its native files. The source is read, never run."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache, cached_property

from mac_artifact_check._formats.package import Package

_TEST_PATH = re.compile(r"(?:^|/)(?:_?tests?|test_?data|test_[^/]*\.py$|conftest\.py$)(?:/|$)")
_MAX_SOURCE_BYTES = 16 << 20  # anything larger is generated data
_KEPT_BYTES = 2 << 20  # of each source: a syntax tree is hundreds of times its size
_NEXT_STATEMENT = re.compile(rb"\n(?!else|elif|except|finally)(?=[\w@])")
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
        self._parsed: set[str] = set()
        self._words_sought: set[str] = set()
        self._imports: dict[str, set[tuple[str, Importance]]] = defaultdict(set)  # by the imported
        self.mentions = cache(self._mentions)

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        return {
            file.name: self._wheel.read(path)[:_KEPT_BYTES]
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

    def _mentions(self, word: str, *patterns: bytes) -> bool:
        """Whether one source file has this whole word and matches every pattern."""
        sources = (self._sources[name] for name in self._with_word(word))
        return any(all(re.search(pattern, source) for pattern in patterns) for source in sources)

    def imports(self, package: str) -> bool:
        return self.mentions(package, _import_of(package))

    def only_imports(self, package: str) -> bool:
        """Whether a top-level module imports the package and never uses it."""
        name = re.escape(package).encode()
        return any(
            "." not in module_name(file)
            and re.search(rb"(?m)^[ \t]*import %b[ \t]*(?:#|\r?$)" % name, self._sources[file])
            and not re.search(rb"\b%b\.\w" % name, self._sources[file])
            for file in self._with_word(package)
        )

    def is_imported_at_start(self, module: str) -> bool:
        """Whether importing a top-level package leads to the module with no guard on the way."""
        chain = [module]
        for each in chain:
            for importer, importance in list(self._importers(each)):
                if importance is Importance.UNGUARDED and importer not in chain:
                    if "." not in importer:
                        return True
                    chain.append(importer)
        return False

    def importance(self, module: str) -> Importance:
        """An import counts as guarded if the importing module is itself only imported so."""
        best = Importance.NEVER_IMPORTED
        for importer, importance in list(self._importers(module)):
            if importance is Importance.UNGUARDED:
                uses = {importance for _, importance in self._importers(importer)}
                private = importer.rpartition(".")[2].startswith("_")
                if not (private and uses == {Importance.GUARDED}):
                    return importance
            best = Importance.GUARDED
        return best

    def _importers(self, module: str) -> set[tuple[str, Importance]]:
        """Only the sources that hold the module's last name are parsed."""
        if (word := module.rpartition(".")[2]) not in self._words_sought:
            self._words_sought.add(word)
            for name in set(self._with_word(word)) - self._parsed:
                self._parsed.add(name)
                for imported, importance in _imports_of(name, self._sources[name]).items():
                    self._imports[imported].add((module_name(name), importance))
        return self._imports[module]


def _import_of(package: str) -> bytes:
    return rb"(?m)^[ \t]*(?:import|from) %b\b" % re.escape(package).encode()


def _parse_to_last_import(source: bytes) -> ast.Module:
    end = _NEXT_STATEMENT.search(source, max(source.rfind(b"import"), 0))
    # The cut may fall inside a string, and then the whole is parsed.
    for text in dict.fromkeys((source[: end.end()] if end else source, source)):
        unparsable = suppress(SyntaxError, ValueError, RecursionError, MemoryError)
        with unparsable, warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    return ast.Module([], [])


def _imports_of(name: str, source: bytes) -> dict[str, Importance]:
    tree = _parse_to_last_import(source)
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


def _uses(expression: ast.AST, word: str) -> bool:
    names = (getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(expression))
    return any(word in name for name in names)


def _unguarded(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if isinstance(statement, ast.With) and not _uses(statement.items[0], "suppress"):
            yield from _unguarded(statement.body)
        elif isinstance(statement, ast.Try) and all(
            isinstance(handler.body[-1], ast.Raise) for handler in statement.handlers
        ):
            yield from _unguarded(statement.body)  # the failure is only reworded
        elif isinstance(statement, ast.If) and _uses(statement.test, "__package__"):
            yield from _unguarded(statement.body)  # SWIG's choice of a relative import
