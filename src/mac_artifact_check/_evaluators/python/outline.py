"""Reads a module without evaluating it: which functions to call, and which imports are unused."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from mac_artifact_check._evaluators.python import bounds
from mac_artifact_check._evaluators.python.syntax import ParsedSource

_CALLER_LEVELS = 3
_FEW = 4  # functions whose callers are sought, at each level


def functions_mentioning(source: ParsedSource, patterns: Iterable[str]) -> list[str]:
    """Returns the functions that match a pattern, and their callers, as `RunStart` spells them."""
    lines, texts = source.text.split("\n"), {}
    with suppress(bounds.PastBoundError):
        for block, _ in source.blocks():
            for name, node in _definitions(block):
                texts[name] = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    found: dict[str, None] = {}
    for pattern in patterns:
        for _ in range(_CALLER_LEVELS):
            search = re.compile(pattern).search
            added = [name for name, text in texts.items() if name not in found and search(text)]
            found |= dict.fromkeys(added[: bounds.FUNCTIONS - len(found)])
            if not added:
                break
            # A private function is used only through its callers, so those come first.
            leaves = sorted((name.rpartition(".")[2] for name in added), key=lambda n: n[0] != "_")
            pattern = "|".join(rf"\b{leaf}\(" for leaf in leaves[:_FEW])
    return list(found)


def _definitions(body: Iterable[ast.stmt], owner: str = "") -> Iterator[tuple[str, ast.stmt]]:
    pending = list(body)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef):
            is_constructor = owner and node.name in ("__init__", "__new__")
            yield owner if is_constructor else f"{owner}.{node.name}".lstrip("."), node
        elif isinstance(node, ast.ClassDef) and not owner:
            yield from _definitions(node.body, node.name)
        elif isinstance(node, ast.If | ast.Try):
            pending += [*node.body, *node.orelse][::-1]


def unused_imports(source: ParsedSource) -> set[tuple[int, str]]:
    """Returns the line and package of each plain `import` whose name the module never reads."""
    try:
        nodes = [each for block, _ in source.blocks() for top in block for each in ast.walk(top)]
    except bounds.PastBoundError:
        return set()
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    return {
        (node.lineno, alias.name)
        for node in nodes
        if isinstance(node, ast.Import)
        for alias in node.names
        if (alias.asname or alias.name) not in read
    }
