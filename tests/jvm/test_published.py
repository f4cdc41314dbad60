"""Real jars. Their labels are model-labelled, from bug reports and from the jars' own bytes."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from mac_artifact_check._rules.subject import Subject

from mac_artifact_check._loaders.jvm.plan import plan_jars
from mac_artifact_check._rules import loader_path
from mac_artifact_check._settings import Settings
from tests.jvm.jars import open_jar
from tests.support.builders import check
from tests.support.published import fetch

pytestmark = pytest.mark.published
CASES = [*map(json.loads, Path(__file__).with_name("published.jsonl").read_text().splitlines())]
SOUND = [case for case in CASES if case["loader"] == "understood" and "fault" not in case]


def name(case):
    return case["purl"].rpartition("/")[2]


@pytest.mark.parametrize("case", CASES, ids=name)
def test_verdict(case):
    report = check(fetch(case["purl"], case["sha256"]))
    if "fault" in case:
        found = [f for f in report.findings if f"{f.severity}:{f.rule}" == case["fault"]]
        assert case["names"] in str(found)
    else:
        assert report.verdict == "pass"
    gaps = " ".join(gap.reason for gap in report.not_checked)
    assert ("not understood" in gaps) == (case["loader"] == "not understood")
    assert ("no loader" in gaps) == (case["loader"] == "elsewhere")


def respelled(path):
    for old, new in (
        ("arm64", "aarch64"),
        ("aarch64", "arm64"),
        ("aarch_64", "arm64"),
        ("universal", "arm64"),
    ):
        if old in path:
            return path.replace(old, new)
    folder, _, leaf = path.rpartition("/")
    return f"{folder}-arm64/{leaf}"


@pytest.mark.parametrize("case", SOUND, ids=name)
def test_a_respelled_path_is_caught(case, tmp_path):
    package = open_jar(fetch(case["purl"], case["sha256"]), tmp_path)
    files = {}
    for path, file in package.files.items():
        path = respelled(path) if file.arm64 else path
        files[path] = file._replace(path=path, name=path)
    (planned,) = plan_jars([replace(package, files=files)], [])
    findings = loader_path.check(Subject("jar", planned, Settings()))
    assert [finding.severity for finding in findings] == ["error"]
