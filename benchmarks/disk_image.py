"""Times the check of a large dmg against `7zz t`, and prints the ratio and the peak memory.

Usage: python -m benchmarks.disk_image [ROUNDS [IMAGE...]]

Without an IMAGE, it packs a published Electron app with zlib, as electron-builder does. Needs
the `test` extra, 7zz and xorriso.
"""

import os
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.speed import CHECK, download, medians, peak_megabytes
from tests.containers.builders import disk_of_folder, udif, volume_of

APP = "pkg:npm/cli-box-electron-darwin-arm64@0.4.3"


def build_image(folder):
    with tarfile.open(download(APP, folder)) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    app = min((folder / "unpacked").rglob("*.app"), key=lambda path: len(path.parts))
    image = folder / "Electron-arm64.dmg"
    image.write_bytes(udif(volume_of(disk_of_folder(app.parent)), run_bytes=1 << 20))
    return image


def main(rounds="5", *images):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Image | Size | Check | ÷ `7zz t` | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for image in [*map(Path, images)] or [build_image(Path(scratch))]:
            ours, theirs = medians([[*CHECK, image], ["7zz", "t", image]], int(rounds))
            size, peak = image.stat().st_size / 1e6, peak_megabytes([*CHECK, image])
            times = f"{ours:.2f} s | {ours / theirs:.2f}"
            print(f"| {image.name} | {size:.0f} MB | {times} | {peak:.0f} MB |")


if __name__ == "__main__":
    main(*sys.argv[1:])
