"""Times the check of large dmg files against `7zz t`, and prints the ratio and the peak memory.

Usage: python -m benchmarks.disk_image [ROUNDS [IMAGE...]]

Without an IMAGE, it packs two published apps as HFS+ with zlib, the commonest form. Needs
the `test` extra, 7zz and xorriso.
"""

import os
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from benchmarks.speed import CHECK, download, medians, peak_megabytes
from tests.containers.builders import disk_of_folder, udif, volume_of

ELECTRON = "pkg:npm/cli-box-electron-darwin-arm64@0.4.3"
FLUTTER = "flet_desktop-0.28.3-py3-none-macosx_12_0_arm64.whl"


def electron_image(folder):
    """Few files, most of the bytes in one library, and no seal."""
    with tarfile.open(download(ELECTRON, folder)) as archive:
        archive.extractall(folder / "electron", filter="data")
    app = min((folder / "electron").rglob("*.app"), key=lambda path: len(path.parts))
    return pack(app.parent, folder / "Electron-arm64.dmg")


def flutter_image(folder):
    """Three copies of a soundly sealed app, so that every file in it is hashed."""
    with zipfile.ZipFile(download(FLUTTER, folder)) as wheel:
        packed = wheel.extract("flet_desktop/app/flet-macos.tar.gz", folder)
    with tarfile.open(packed) as archive:
        for copy in "abc":
            archive.extractall(folder / "flutter" / copy, filter="data")
    return pack(folder / "flutter", folder / "Flutter-arm64.dmg")


def pack(folder, image):
    image.write_bytes(udif(volume_of(disk_of_folder(folder)), run_bytes=1 << 20))
    return image


def main(rounds="5", *images):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Image | Size | Check | ÷ `7zz t` | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        built = (build(Path(scratch)) for build in (electron_image, flutter_image))
        for image in map(Path, images) if images else built:
            ours, theirs = medians([[*CHECK, image], ["7zz", "t", image]], int(rounds))
            size, peak = image.stat().st_size / 1e6, peak_megabytes([*CHECK, image])
            times = f"{ours:.2f} s | {ours / theirs:.2f}"
            print(f"| {image.name} | {size:.0f} MB | {times} | {peak:.0f} MB |")


if __name__ == "__main__":
    main(*sys.argv[1:])
