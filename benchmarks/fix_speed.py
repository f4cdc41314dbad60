"""Times `fix` against repairwheel on the same broken wheels, and prints a Markdown table.

Usage: python benchmarks/fix_speed.py [ROUNDS]

Needs the `bench` extra. The two take turns, and each figure is the median wall time of the rounds.
These are wheels that repairwheel gets through: on a missing library it stops early, and writes
nothing.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import BIN, CHECK, download, medians

WHEELS = (
    "regex-2021.10.8-cp39-cp39-macosx_11_0_arm64.whl",
    "pykvfinder-0.7.3-cp311-cp311-macosx_11_0_arm64.whl",
    "lief-0.12.3-cp39-cp39-macosx_10_14_arm64.whl",
    "tensorflow_addons-0.18.0-cp39-cp39-macosx_11_0_arm64.whl",
    "scipy-1.15.3-cp313-cp313-macosx_14_0_arm64.whl",
)


def passes(folder):
    """A tool that wrote nothing must not win on time."""
    if not any(folder.glob("*.whl")):
        sys.exit(f"no wheel was written to {folder}")
    done = subprocess.run([*CHECK, folder], capture_output=True, check=False)
    return "yes" if done.returncode == 0 else "no"


def main(rounds=5):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Wheel | `fix` | repairwheel ÷ `fix` | Ours passes | repairwheel's passes |")
    print("|---|---|---|---|---|")
    ratios = []
    for name in WHEELS:
        with tempfile.TemporaryDirectory() as scratch:
            wheel = download(name, Path(scratch))
            folders = Path(scratch, "ours"), Path(scratch, "theirs")
            fix = [CHECK[0], "fix", wheel, "--out-dir", folders[0]]
            ours, theirs = medians([fix, [BIN / "repairwheel", wheel, "-o", folders[1]]], rounds)
            ratios.append(theirs / ours)
            label, verdicts = " ".join(name.split("-")[:2]), " | ".join(map(passes, folders))
            print(f"| {label} | {ours:.2f} s | {ratios[-1]:.1f} | {verdicts} |", flush=True)
    print(f"| Geometric mean | | {statistics.geometric_mean(ratios):.1f} | | |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
