import pytest

from mac_artifact_check._doubts.binaries import PackingDoubt
from tests.rules.wheels import (
    CORE,
    UNIVERSAL,
    finding,
    judge,
    outcome,
)
from tests.support import macho_edit as edit
from tests.support.builders import check, fixture, make_zip

FAT = {"demo/ext.so": edit.make_fat(fixture("ext-x86_64.so"), fixture("ext.so"))}


@pytest.mark.parametrize(
    "platform",
    [
        "macosx_11_0_arm64",
        "macosx_26_0_arm64",
        "macosx_10_9_universal2",
        "macosx_14_0_universal2",
        "macosx_10_9_arm64.macosx_11_0_arm64",
    ],
)
def test_tags_that_installers_pick(platform):
    assert outcome(FAT, tag=f"cp312-cp312-{platform}") == ""


@pytest.mark.parametrize(
    ("tag", "right"),
    [
        ("cp312-macosx_10_14_arm64", "cp312-macosx_11_0_arm64"),
        ("cp312-macosx_12_3_arm64", "cp312-macosx_12_0_arm64"),
        ("cp312-macosx_11_0_aarch64", "cp312-macosx_11_0_arm64"),
        ("cp312-macosx_10_18_universal2", "cp312-macosx_11_0_universal2"),
        ("cp311-macosx_10_9_universal2", "cp312-macosx_10_9_universal2"),
        ("abi3-macosx_10_9_arm64.macosx_10_9_x86_64", "abi3-macosx_10_9_x86_64.macosx_11_0_arm64"),
    ],
)
def test_tags_that_none_does(tag, right):
    found = finding(FAT, tag=f"cp312-{tag}")
    assert (found.rule, found.severity) == ("bad-tag", "error")
    assert found.advice == f"Publish it as cp312-{right}."


def test_universal2_without_intel_code_is_a_warning():
    assert outcome(CORE, tag=UNIVERSAL) == "warning:bad-tag"


def test_the_file_name_outranks_the_wheel_file():
    stale = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: cp312-cp312-macosx_10_9_x86_64\n"
    assert outcome(CORE | {"demo-1.0.dist-info/WHEEL": stale}) == "warning:bad-tag"


def test_a_wheel_without_metadata_does_not_pass_in_silence(tmp_path):
    wheel = make_zip(tmp_path / "demo-1.0-py3-none-any.whl", {"demo/__init__.py": ""})
    (gap,) = check(wheel).not_checked
    assert "no .dist-info" in gap.reason


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [
        ("tag:  cp312-cp312-macosx_11_0_arm64\r\n", None),
        ("", None),
        ("Tag: cp312-cp312-macosx_14_0_x86_64\r\n", PackingDoubt.TAGS_DIFFER),
        ("Tag: cp312-cp312-macosx_14_2_arm64\n", PackingDoubt.TAGS_DIFFER),
        ("Tag: py3-none-linux_x86_64\nTag: py2.py3-none-any\n", PackingDoubt.TAGS_BOTH_FIT),
    ],
)
def test_tags_in_the_wheel_file_that_contradict_the_name(recorded, expected):
    text = f"Wheel-Version: 1.0\n{recorded}"
    findings = judge(CORE | {"demo-1.0.dist-info/WHEEL": text}).findings
    assert [(f.rule, f.severity) for f in findings] == (
        [("bad-tag", expected.ceiling)] if expected else []
    )
    assert all(expected.why in found.severity_reason for found in findings)
