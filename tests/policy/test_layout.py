"""The shape that the design asks of the source, where import-linter cannot see it."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import mac_artifact_check
from mac_artifact_check._doubts import Doubt
from mac_artifact_check._rules.registry import RULES

ROOT = Path(mac_artifact_check.__file__).parent


@cache
def modules():
    paths = (path for path in ROOT.rglob("*.py") if "probes" not in path.parts)
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): list(
            ast.walk(ast.parse(path.read_bytes()))
        )
        for path in paths
    }


def nodes(kind):
    return [(name, n) for name, every in modules().items() for n in every if isinstance(n, kind)]


def test_the_top_of_the_rules_has_one_file_for_each():
    files = {path.stem.replace("_", "-") for path in (ROOT / "_rules").glob("[a-z]*.py")}
    assert files == {*RULES, "registry"}


def test_no_two_classes_share_a_name():
    names = Counter(node.name.lstrip("_") for _, node in nodes(ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_one_place_builds_a_finding():
    calls = {name for name, node in nodes(ast.Call) if getattr(node.func, "id", "") == "Finding"}
    assert calls == {"_policy.findings"}


def test_only_the_table_of_ecosystems_tests_a_format():
    tests = {
        name
        for name, node in nodes(ast.Compare)
        if re.search(r"(?<!parsed)(?<!inputs)\.format\b(?!\()", ast.unparse(node))
    }
    assert [name for name in tests if not name.startswith(("_formats", "_ecosystems"))] == []


def test_no_imports_go_round_in_a_circle_outside_the_interpreters():
    imports = {name: set() for name in modules()}
    for name, node in nodes(ast.ImportFrom):
        source = (node.module or "").removeprefix("mac_artifact_check").lstrip(".")
        for alias in node.names if not name.startswith("_evaluators") else ():
            inner = f"{source}.{alias.name}".lstrip(".")
            imports[name] |= {inner if inner in imports else source} & imports.keys()
    assert set(TopologicalSorter(imports).static_order()) == imports.keys()


def test_each_doubt_is_named_by_a_test():
    tests = "\n".join(path.read_text() for path in Path(__file__).parents[1].rglob("*.py"))
    named = set(re.findall(r"\b[A-Z]\w+\.[A-Z][A-Z_0-9]+\b", tests))
    for module in (ROOT / "_doubts").glob("[a-z]*.py"):
        import_module(f"mac_artifact_check._doubts.{module.stem}")
    every = {str(doubt) for topic in Doubt.__subclasses__() for doubt in topic}
    assert sorted(every - named) == []
