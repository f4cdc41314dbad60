"""Regenerates the table that dates the symbols of Apple's frameworks. See docs/macos-data.md."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

from update_macos_data import version, write

from mac_artifact_check._versions import FIRST_ARM64, NEWEST_KNOWN, MacOS


def first_macos(declaration: dict) -> MacOS:
    mark = declaration.get("introduced", "")
    return version(mark) if re.fullmatch(r"\d\d(\.\d+){0,2}", mark) else FIRST_ARM64


def declarations(scan: Path) -> Iterator[tuple[str, MacOS]]:
    """The classes, functions and variables of one framework, each with its first macOS."""
    found = json.loads(re.sub(r"(?m)^//.*", "", scan.read_text("utf-8")))["definitions"]
    for name, each in (found["functions"] | found["externs"]).items():
        if not each.get("inline"):
            yield f"_{name}", first_macos(each)
    for name, each in found["classes"].items():
        # Only methods carry dates. With no superclass, it only extends another framework's class.
        if each.get("super") and each["methods"]:
            yield f"_OBJC_CLASS_$_{name}", min(map(first_macos, each["methods"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, nargs="+", help="PyObjC's arm64-*.fwinfo files")
    dated = (each for scan in parser.parse_args().scans for each in declarations(scan))
    earliest = dict(sorted(dated, reverse=True))
    write(
        "frameworks.introduced.txt",
        "From the availability marks in PyObjC's scans of the SDK's headers (MIT).",
        (
            f"{name} {first}"
            for name, first in earliest.items()
            if FIRST_ARM64 < first <= NEWEST_KNOWN
        ),
    )


if __name__ == "__main__":
    main()
