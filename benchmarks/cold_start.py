"""Times the action from nothing to its first report, beside a plain `pip install` of the project.

Usage: python benchmarks/cold_start.py [ROUNDS]

Both install from one local folder of wheels, so the network is left out; the download is given
as a size instead. The ways take turns, and each figure is the median.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
ACTION = ROOT / "src" / "mac_artifact_check" / "_action"
LIBRARY = ROOT / "tests" / "fixtures" / "macho" / "liba.dylib"
PYTHON = Path(sys.executable).resolve()


def run(*command: object, **variables: str) -> None:
    outside = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
    subprocess.run(
        list(map(str, command)), env=outside | variables, check=True, stdout=subprocess.DEVNULL
    )


def download(folder: Path, *wanted: object) -> float:
    """Returns the megabytes that the folder then holds."""
    run(PYTHON, "-m", "pip", "download", "--quiet", "--dest", folder, *wanted)
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def plain_install(temp: Path, pip: dict[str, str]) -> None:
    run(PYTHON, "-m", "venv", temp / "plain")
    run(temp / "plain/bin/python", "-m", "pip", "install", "--quiet", ROOT, **pip)
    run(temp / "plain/bin/mac-artifact-check", "check", LIBRARY)


def action(temp: Path, pip: dict[str, str]) -> None:
    runner = {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(temp / "outputs")}
    run(PYTHON, "-I", ACTION / "install.py", **runner, **pip)
    [python] = temp.glob("mac-artifact-check-env-*/bin/python")
    step = (python, "-I", "-m", "mac_artifact_check._action")
    run(*step, "check", MAC_CHECK_ARTIFACTS=str(LIBRARY), **runner)
    run(*step, "publish", next(temp.glob("*/report.json")), 0, **runner)


def main(rounds: int) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    everything = project["build-system"]["requires"] + project["project"]["dependencies"]
    ways = {"venv and pip install": plain_install, "action": action, "action, used again": action}
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        all_wheels, pinned = Path(scratch, "all"), Path(scratch, "pinned")
        pins = ACTION / "requirements" / "base.txt"
        sizes = download(all_wheels, *everything), download(pinned, "--no-deps", "-r", pins), 0
        pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": f"{all_wheels} {pinned}"}
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as temp:
                for name, way in ways.items():
                    start = time.perf_counter()
                    way(Path(temp), pip)
                    seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print("| Way | Seconds | Of a plain install | Download, MB |\n|---|---|---|---|")
    for (name, median), size in zip(medians.items(), sizes, strict=True):
        ratio = median / medians["venv and pip install"]
        print(f"| {name} | {median:.1f} | {ratio:.2f} | {size:.0f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
