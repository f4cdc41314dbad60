"""Fuzzes the bytecode evaluator: python fuzz/fuzz_evaluator.py -max_total_time=60"""

import random
import shutil
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mac_artifact_check"]):
    from mac_artifact_check._classfile.reader import MalformedClassError, read_class
    from mac_artifact_check._evaluators.jvm import bounds
    from mac_artifact_check._formats.package import Content, File, Origin, Package

    # Short runs meet the same code as long ones. Set before the evaluator imports them.
    bounds.CALL_STEPS, bounds.RUN_STEPS, bounds.LOADER_STEPS = 1000, 3000, 20_000
    from mac_artifact_check._loaders.jvm.plan import plan_jars

SEEDS = Path(__file__).parents[1] / "tests" / "fixtures" / "java" / "classes" / "demo"
HELPERS = {
    f"demo/{name}": (SEEDS / name).read_bytes() for name in ("Extract.class", "Mapped$Os.class")
}
LIBRARY = "native/linux-amd64/liba.so"


def evaluate(data):
    try:
        members = HELPERS | {f"{read_class(data).name}.class": data}
    except MalformedClassError:
        return
    files = {name: File(name, name, name, len(content)) for name, content in members.items()}
    files[LIBRARY] = File(LIBRARY, LIBRARY, LIBRARY, 0, Content.ELF)
    origin = Origin(Path(), "demo.jar")
    (plan,) = plan_jars(
        [Package(origin=origin, format="jar", files=files, read_member=members.get)], []
    )
    assert len(plan.loader_calls) <= len(members) * bounds.ENTRIES


def overwrite(data, max_size, seed):
    """Keep every length as it is, or hardly an input would get past the reader."""
    chance, data = random.Random(seed), bytearray(data or b"\0")
    for _ in range(chance.randint(1, 3)):
        data[chance.randrange(len(data))] = chance.choice(
            (chance.randrange(256), chance.choice(data))
        )
    return bytes(data[:max_size])


if __name__ == "__main__":
    # libFuzzer adds to its first folder, so the seeds are a copy.
    seeds = shutil.copytree(SEEDS, Path(tempfile.mkdtemp()) / "seeds")
    atheris.Setup([*sys.argv, str(seeds)], evaluate, custom_mutator=overwrite)
    atheris.Fuzz()
