"""Fuzzes the evaluator of Python source: python fuzz/fuzz_python.py -max_total_time=60"""

import ast
import random
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["mac_artifact_check"]):
    from mac_artifact_check._evaluators.python import bounds
    from mac_artifact_check._evaluators.python.stdlib.table import CONSTANTS, FUNCTIONS
    from tests.python.support import evaluate

from tests.python.test_evaluator import COSTLY, ESCAPES, IDIOMS

# Short runs meet the same code as long ones.
bounds.STATEMENT_STEPS, bounds.RUN_STEPS = 500, 3000
SEEDS = [text for text in (*IDIOMS.values(), *ESCAPES, *COSTLY.values()) if len(text) < 1000]
ATTRIBUTES = sorted({name.rpartition(".")[2] for name in (*FUNCTIONS, *CONSTANTS)})
# Every modelled function is a graft too, so that each is given every kind of argument.
CALLS = [
    f"__import__({m!r}, 0, 0, 1).{f}(here, 'a')"
    for m, _, f in (n.rpartition(".") for n in FUNCTIONS)
]
NODES = [node for text in (*SEEDS, *CALLS) for node in ast.walk(ast.parse(text))]


def run(data):
    source = data.decode(errors="replace")
    record = evaluate(source, {"a.py": source})
    assert len(record.events) <= bounds.RUN_STEPS


def graft(data, max_size, seed):
    """Swaps one expression or statement for another, or hardly an input would parse."""
    chance = random.Random(seed)
    try:
        tree = ast.parse(data)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        tree = ast.parse(chance.choice(SEEDS))
    nodes = list(ast.walk(tree))
    parent = chance.choice(nodes)
    for field, old in chance.sample(list(ast.iter_fields(parent)), len(parent._fields))[:2]:
        sample = old[0] if isinstance(old, list) and old else old
        kinds = (ast.expr, ast.stmt, ast.operator, ast.cmpop, ast.pattern)
        if kind := next((each for each in kinds if isinstance(sample, each)), None):
            new = chance.choice([node for node in (*NODES, *nodes) if isinstance(node, kind)])
            if parent not in ast.walk(new):
                setattr(parent, field, [*old, new][-6:] if isinstance(old, list) else new)
        elif field == "attr":
            parent.attr = chance.choice(ATTRIBUTES)
    try:
        return ast.unparse(tree).encode()[:max_size]
    except (ValueError, AttributeError, RecursionError):
        return data


if __name__ == "__main__":
    seeds = Path(tempfile.mkdtemp())
    for number, text in enumerate(SEEDS):
        (seeds / str(number)).write_text(text)
    atheris.Setup([*sys.argv, "-timeout=10", str(seeds)], run, custom_mutator=graft)
    atheris.Fuzz()
