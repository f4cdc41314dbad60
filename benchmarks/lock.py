"""Times the check of a lock of about 200 Python packages against uv's install of the same lock.

Usage: python benchmarks/lock.py [ROUNDS]

uv makes the lock from the list below, at the configured index. Both programs then start each round
with an empty cache and download the same Apple Silicon wheels. Each figure is the median.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil
from uv import find_uv_bin

DIRECT = """jupyterlab==4.3.4 pandas==2.2.3 scipy==1.14.1 scikit-learn==1.6.0 matplotlib==3.10.0
    pyarrow==18.1.0 fastapi[standard]==0.115.6 sqlalchemy==2.0.36 alembic==1.14.0 boto3==1.35.90
    celery[redis]==5.4.0 psycopg[binary]==3.2.3 aiohttp==3.11.11 cryptography==44.0.0 lxml==5.3.0
    pytest==8.3.4 pytest-cov==6.0.0 mypy==1.14.0 sphinx==8.1.3 grpcio==1.68.1 orjson==3.10.13
    flask==3.1.0 django==5.1.4 black==24.10.0 pre-commit==4.0.1"""
PYTHON = f"3.{sys.version_info.minor}"  # uv installs a lock only for the Python that it runs with
FOR_THE_MAC = ["--python-platform=aarch64-apple-darwin", f"--python={sys.executable}", "--no-build"]
UV = [find_uv_bin(), "--quiet", "--no-config", "pip"]
CHECK = [Path(sys.executable).with_name("mac-artifact-check"), "check", f"--python={PYTHON}"]


def measure(command):
    """The seconds, the CPU seconds, and the peak megabytes of the process and its workers."""
    start, before, peak = time.perf_counter(), psutil.Process().cpu_times(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command} ended with exit code {process.returncode}")
    after = psutil.Process().cpu_times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return time.perf_counter() - start, cpu, peak / 1e6


def main(rounds):
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = "15.4"  # so that uv picks the wheels that we check
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        lock = Path(scratch, "pylock.toml")
        compile_lock = [*UV, "compile", "-", *FOR_THE_MAC, f"--output-file={lock}"]
        subprocess.run(compile_lock, input="\n".join(DIRECT.split()), text=True, check=True)
        print(f"{lock.read_text().count('[[packages]]')} packages\n")
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as temp:
                install = ["install", "-r", lock, *FOR_THE_MAC, f"--target={temp}/site"]
                check = [*CHECK, lock, f"--cache-dir={temp}/ours"]
                figures["uv pip install"].append(measure([*UV, *install, f"--cache-dir={temp}/uv"]))
                figures["check, empty cache"].append(measure(check))
                figures["check, second run"].append(measure(check))
    medians = {
        name: [statistics.median(column) for column in zip(*rows, strict=True)]
        for name, rows in figures.items()
    }
    print("| Command | Seconds | ÷ uv | CPU seconds | Peak MB |\n|---|---|---|---|---|")
    for name, (seconds, cpu, peak) in medians.items():
        ratio = seconds / medians["uv pip install"][0]
        print(f"| {name} | {seconds:.1f} | {ratio:.2f} | {cpu:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
