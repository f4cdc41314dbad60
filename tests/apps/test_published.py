"""Published apps that Apple's own tools signed, with what each should get. Model-labelled.

A case's `member` is checked in place of the package that carries it. A folder is zipped first.
"""

import json
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.builders import check, faults, make_zip
from tests.support.published import fetch

CASES = [*map(json.loads, Path(__file__).with_name("published.jsonl").read_text().splitlines())]
RULES = ("broken-seal", "hardened-runtime", "bad-bundle", "gatekeeper")
pytestmark = pytest.mark.published


def take_out(package, member, folder):
    target = folder / Path(member).name
    if not zipfile.is_zipfile(package):
        with tarfile.open(package) as archive:
            target.write_bytes(archive.extractfile(member).read())
        return target
    with zipfile.ZipFile(package) as archive:
        if member.endswith("/"):
            names = [name for name in archive.namelist() if name.startswith(member)]
            files = {name: archive.read(name) for name in names}
            return make_zip(folder / f"{target.stem}-macos.zip", files)
        target.write_bytes(archive.read(member))
        return target


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case_holds(case, tmp_path):
    path = fetch(*case["file"])
    report = check(take_out(path, case["member"], tmp_path) if "member" in case else path)
    assert report.verdict != "incomplete"
    assert [each for each in faults(report) if each.endswith(RULES)] == case["faults"]
    assert [[e.signature, e.stapled] for e in report.artifacts[0].signing] == case["signing"]
