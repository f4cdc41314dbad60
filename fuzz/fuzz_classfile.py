"""Fuzzes the class-file reader: python fuzz/fuzz_classfile.py -max_total_time=60"""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mac_artifact_check"]):
    from mac_artifact_check._classfile.bytecode import decode, references
    from mac_artifact_check._classfile.reader import MalformedClassError, read_class

SEEDS = Path(__file__).parents[1] / "tests" / "fixtures" / "java" / "classes" / "demo"


def read(data):
    with suppress(MalformedClassError):
        parsed = read_class(data)
        for method in parsed.methods.values():
            for instruction in decode(parsed, method).values():
                list(references(instruction))


if __name__ == "__main__":
    # libFuzzer adds to its first folder, so the seeds are a copy.
    seeds = shutil.copytree(SEEDS, Path(tempfile.mkdtemp()) / "seeds")
    atheris.Setup([*sys.argv, str(seeds)], read)
    atheris.Fuzz()
