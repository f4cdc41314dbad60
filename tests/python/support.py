"""Runs the evaluator alone, on a package `demo` whose files are given as text."""

from mac_artifact_check._evaluators.python.computer import PREFIX, Computer, Disk, Loading
from mac_artifact_check._evaluators.python.runs import Evaluator, RunStart

FOLDER = f"{PREFIX}/lib/python3.12/site-packages/demo"
PRELUDE = (
    "import ctypes, os, platform, sys, other\n"
    "from ctypes import CDLL\n"
    "from pathlib import Path\n"
    "here = Path(__file__).parent\n"
)
FILES = {
    "libs/liba.dylib": "",
    "libs/bad.dylib": "",
    "paths.ini": "[mac]\nlib = %(top)s/liba.dylib",
}


def evaluate(source, more=None, function="", **computer):
    """Returns the record of importing `demo`, or of then calling one of its functions."""
    texts = FILES | {"__init__.py": PRELUDE + source} | (more or {})
    files = {f"{FOLDER}/{name}": text for name, text in texts.items()}

    def load(path):
        return Loading.WORKS if path in files and "bad" not in path else Loading.FAILS

    mac = Computer(disk=Disk(files), read=files.get, load=load, **computer)
    records = Evaluator(files.get).run(mac, "demo", [function] if function else [])
    return records[RunStart("demo", function)]
