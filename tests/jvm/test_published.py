"""Real jars. Their labels are model-labelled, from bug reports and from the jars' own bytes."""

import json
from pathlib import Path

import pytest

from mac_artifact_check._loaders.jvm.plan import plan_jars
from mac_artifact_check._pipeline.examine import examine
from mac_artifact_check._policy.grade import grade
from mac_artifact_check._settings import Settings
from tests.jvm.jars import open_jar
from tests.jvm.moved import CASES as MOVED
from tests.jvm.moved import is_noticed, moved
from tests.support.builders import check, faults
from tests.support.published import fetch

pytestmark = pytest.mark.published
CASES = [*map(json.loads, Path(__file__).with_name("published.jsonl").read_text().splitlines())]
SOUND = [case for case in CASES if case["loader"] == "understood" and "fault" not in case]
FAMILIES = ["jffi", "jnativehook", "lwjgl", "gluegen", "netty-kqueue", "secp256k1-kmp", "lmdbjava"]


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


@pytest.mark.parametrize("case", SOUND, ids=name)
def test_a_respelled_path_is_caught(case, tmp_path):
    package = moved(open_jar(fetch(case["purl"], case["sha256"]), tmp_path))
    (planned,) = plan_jars([package], [])
    result = examine("jar", planned, Settings())
    graded = [grade(f, Settings()).severity for f in result.faults if f.rule == "loader-path"]
    assert graded == ["error"]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_of_loaders_is_understood(family, tmp_path):
    assert is_noticed(next(case for case in MOVED if case["id"] == family), tmp_path)


@pytest.mark.parametrize(
    ("purl", "sha256"),
    [
        (
            "pkg:maven/jline/jline@2.14.6",
            "97d1acaac82409be42e622d7a54d3ae9d08517e8aefdea3d2ba9791150c2f02d",
        ),
        (
            "pkg:maven/org.scala-lang/scala-compiler@2.12.18",
            "5680cee34200e8d8ed7965c71d8b1428d3eeb889eb14fec38d40ffbc3761a0d0",
        ),
    ],
)
def test_an_intel_library_that_only_windows_code_uses_is_a_warning(purl, sha256):
    assert faults(check(fetch(purl, sha256))) == ["warning:wrong-arch"]


def test_a_release_is_told_where_its_missing_arm64_library_belongs():
    purl = "pkg:maven/org.lwjgl/lwjgl@3.2.3"
    natives = f"{purl}?classifier=natives-macos"
    jars = {
        purl: "f9928c3b4b540643a1bbd59286d3c7175e470849261a0c29a81389f52265ad8b",
        natives: "5c520c465a84034b8bc23e1d7ecd621bb99c437cd254ea46b53197448d1b8128",
    }
    (finding,) = check(*(fetch(*each) for each in jars.items())).findings
    assert (finding.rule, finding.severity) == ("missing-artifact", "error")
    assert "at macos/arm64/org/lwjgl/liblwjgl.dylib" in finding.advice


def test_a_driver_whose_http_client_falls_back_from_kqueue_passes():
    sha256 = "cb225d78ac10336669797dfef8588cffb7e3dae689f14120935831b1f6ba2709"
    report = check(fetch("pkg:maven/net.snowflake/snowflake-jdbc@4.4.1", sha256))
    assert report.verdict == "pass"
    assert "warning:missing-artifact" in faults(report)


def test_a_library_that_shading_left_behind_is_reported():
    """A real JVM on Linux does not find this jar's build for Linux, for the same reason."""
    sha256 = "81325b27ffa31c49360042bb1ac052154ba28637ce851877b0ce2bc6fb2911e6"
    report = check(fetch("pkg:maven/com.alibaba.nacos/nacos-client@3.2.1", sha256))
    assert faults(report) == ["warning:loader-path"]
    assert not report.not_checked
