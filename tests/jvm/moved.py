"""Moves the arm64 files of published jars, and counts how often the check notices.

    python -m tests.jvm.moved [development] [held-out]

A case's first jar holds the Mac code, and the others hold its loader.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._loaders.jvm.plan import plan_jars
from tests.jvm.jars import open_jar
from tests.support.published import fetch

CASES = [*map(json.loads, Path(__file__).with_name("moved.jsonl").read_text().splitlines())]
SPELLINGS = {"arm64": "aarch64", "aarch64": "arm64", "aarch_64": "arm64", "universal": "arm64"}


def respelled(path):
    for old, new in SPELLINGS.items():
        if old in path:
            return path.replace(old, new)
    folder, _, leaf = path.rpartition("/")
    return f"{folder}-arm64/{leaf}" if folder else f"arm64/{leaf}"


def moved(package):
    paths = {path: respelled(path) if file.arm64 else path for path, file in package.files.items()}
    files = {new: package.files[old]._replace(path=new, name=new) for old, new in paths.items()}
    return replace(package, files=files)


def is_noticed(case, scratch):
    """Whether a misplaced file is found once it is moved, and none before."""
    jar, *others = (open_jar(fetch(*file), scratch) for file in case["files"])
    before, after = (plan_jars([each], others)[0].misses for each in (jar, moved(jar)))
    return any(each.miss.present for each in after) and not any(e.miss.present for e in before)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("development", "held-out"):
        cases = [case for case in CASES if case["set"] == name]
        with tempfile.TemporaryDirectory() as scratch:
            missed = [case["id"] for case in cases if not is_noticed(case, Path(scratch))]
        print(f"{name}: {len(cases) - len(missed)} of {len(cases)}", *missed)
