"""Times whole processes side by side in one run, and prints the ratios as Markdown.

Usage: python benchmarks/speed.py [ROUNDS]

Needs the `bench` extra, llvm-otool and unzip. The commands take turns, and each figure is the
median of the rounds. delocate, being slow, runs once.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.specs import resolve

BIN = Path(sys.executable).parent
CHECK = [BIN / "mac-artifact-check", "check"]
FLOOR = [sys.executable, Path(__file__).with_name("floor.py")]
WHEELS = (
    "numpy-2.1.3-cp312-cp312-macosx_11_0_arm64.whl",
    "scipy-1.14.1-cp312-cp312-macosx_12_0_arm64.whl",
    "pyarrow-18.1.0-cp312-cp312-macosx_12_0_arm64.whl",
    "torch-2.5.1-cp312-none-macosx_11_0_arm64.whl",
)
LARGE_WHEEL = "tensorflow-2.18.0-cp312-cp312-macosx_12_0_arm64.whl"
JAR = "pkg:maven/com.microsoft.onnxruntime/onnxruntime@1.12.0"
FAT_JARS = {
    "snowflake-jdbc 3.20.0": "pkg:maven/net.snowflake/snowflake-jdbc@3.20.0?type=jar",
    "jython-standalone 2.7.4": "pkg:maven/org.python/jython-standalone@2.7.4?type=jar",
}
# Apple's otool takes -m, and LLVM's does not.
OTOOL = (
    '#!/bin/sh\nfor word; do shift; [ "$word" = -m ] || set -- "$@" "$word"; done\nexec {} "$@"\n'
)


def download(spec, folder):
    if spec.endswith(".whl"):
        spec = "pkg:pypi/{}@{}?file_name={}".format(*spec.split("-")[:2], spec)
    (file,) = next(source for source in resolve(spec, Settings()).files if source.fetch).fetch()
    return shutil.copy(file.path, folder / file.name)


def seconds(command):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    return time.perf_counter() - start


def medians(commands, rounds):
    for command in commands:  # fills the page and bytecode caches
        seconds(command)
    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_megabytes(command):
    """Resident memory of the process and its workers together; shared pages count each time."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = [process, *process.children()]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.005)
    return peak / 1e6


def compare_wheels(folder, rounds):
    print("| Wheel | Check | ÷ floor | delocate-listdeps ÷ check |\n|---|---|---|---|")
    over_floor, under_delocate = [], []
    for name in WHEELS:
        wheel = download(name, folder)
        ours, floor = medians([[*CHECK, wheel], [*FLOOR, wheel]], rounds)
        over_floor.append(ours / floor)
        under_delocate.append(seconds([BIN / "delocate-listdeps", "--all", wheel]) / ours)
        label = " ".join(name.split("-")[:2])
        print(f"| {label} | {ours:.2f} s | {over_floor[-1]:.2f} | {under_delocate[-1]:.1f} |")
    means = map(statistics.geometric_mean, (over_floor, under_delocate))
    print("| Geometric mean | | {:.2f} | {:.1f} |\n".format(*means))


def compare_others(folder, rounds):
    print("| Case | Time | Against | Ratio |\n|---|---|---|---|")
    large, jar = download(LARGE_WHEEL, folder), download(JAR, folder)
    cases = {
        ("tensorflow 2.18.0", "the floor"): ([*CHECK, large], [*FLOOR, large], min(rounds, 3)),
        ("onnxruntime 1.12.0", "`unzip -t`"): ([*CHECK, jar], ["unzip", "-t", jar], rounds),
        ("`--version`", "`python -c pass`"): (
            [CHECK[0], "--version"],
            [sys.executable, "-c", "pass"],
            4 * rounds,
        ),
    }
    for name, spec in FAT_JARS.items():
        fat = download(spec, folder)
        cases[name, "`unzip -t`"] = [*CHECK, fat], ["unzip", "-t", fat], rounds
    for (case, against), (*commands, times) in cases.items():
        ours, theirs = medians(commands, times)
        print(f"| {case} | {ours:.2f} s | {against} | {ours / theirs:.2f} |")
    print(f"\nPeak memory on tensorflow 2.18.0: {peak_megabytes([*CHECK, large]):.0f} MB.")


def main(rounds=5):
    otool = shutil.which("llvm-otool-19") or shutil.which("llvm-otool") or sys.exit("no llvm-otool")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "otool").write_text(OTOOL.format(otool))
        (folder / "otool").chmod(0o755)
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
        compare_wheels(folder, rounds)
        compare_others(folder, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
