"""Published wheels that open a bundled library through ctypes or cffi."""

import json
import zipfile
from pathlib import Path
from posixpath import basename

import pytest

from tests.support.builders import check
from tests.support.published import fetch

pytestmark = pytest.mark.published
CASES = [*map(json.loads, Path(__file__).with_name("published.jsonl").read_text().splitlines())]
MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def with_libraries_moved(wheel, folder):
    """Returns a copy of the wheel with each Mac library one folder down."""
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(folder / wheel.name, "w") as new:
        for member in old.infolist():
            data, leaf = old.read(member), basename(member.filename)
            if data[:4] in MACH_O and "." in leaf:
                member.filename = member.filename.removesuffix(leaf) + f"moved/{leaf}"
            new.writestr(member, data, zipfile.ZIP_STORED)
    return folder / wheel.name


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["purl"].split("/")[1].split("?")[0])
def test_it_passes_until_its_library_is_moved(case, tmp_path):
    wheel = fetch(case["purl"], case["sha256"])
    published = check(wheel, partial=True)
    assert published.verdict == "pass"
    assert "loader-path" not in {each.rule for each in published.findings}
    moved = check(with_libraries_moved(wheel, tmp_path), partial=True)
    assert any(each.rule == "loader-path" for each in moved.findings) == case.get(
        "understood", True
    )
