import random
import zipfile

import pytest

from tests.formats.support import refusal
from tests.support.builders import check, fixture, make_wheel, make_zip
from tests.support.published import fetch

INFO = "demo-1.0.dist-info"
NOISE = random.Random(0).randbytes(1 << 21)


def rewritten(wheel, changes, method=zipfile.ZIP_DEFLATED, wrong_crc=None):
    """A member that is changed to None is left out."""
    with zipfile.ZipFile(wheel) as old:
        members = {name: old.read(name) for name in old.namelist()} | changes
    with zipfile.ZipFile(wheel, "w", method, compresslevel=1) as new:
        for name, content in members.items():
            if content is not None:
                new.writestr(name, content)
        if wrong_crc:
            new.getinfo(wrong_crc).CRC ^= 1
    return wheel


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
@pytest.mark.parametrize(
    "content",
    [b"x = 1", NOISE, fixture("ext.so") + NOISE, fixture("ext-x86_64.so") + NOISE],
    ids=["small", "large", "after-arm64-code", "after-intel-code"],
)
def test_a_bad_checksum_in_any_member_comes_before_any_finding(tmp_path, content, method):
    wheel = make_wheel(tmp_path, {})
    assert check(rewritten(wheel, {"demo/a": content}, method)).verdict != "incomplete"
    report = check(rewritten(wheel, {}, method, wrong_crc="demo/a"))
    assert refusal(report).startswith("pip cannot install it: member demo/a is corrupt")
    assert not report.findings


def test_a_member_that_is_out_of_place(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/a.py": "x = 1"})
    head, _, tail = wheel.read_bytes().rpartition(b"PK\x03\x04")
    wheel.write_bytes(head + b"junk" + tail)
    assert refusal(check(wheel)).startswith("pip cannot install it: member")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({f"{INFO}/WHEEL": None}, f"no {INFO}/WHEEL"),
        ({f"{INFO}/RECORD": None}, f"no {INFO}/RECORD"),
        ({f"{INFO}/METADATA": None}, f"no {INFO}/METADATA"),
        ({f"{INFO}/WHEEL": "Wheel-Version: 2.0\n"}, "Wheel-Version"),
        ({"other-1.0.dist-info/METADATA": ""}, "more than one .dist-info"),
        ({f"{INFO}/{name}": None for name in ("WHEEL", "RECORD", "METADATA")}, "no .dist-info"),
    ],
)
def test_metadata_that_pip_needs(tmp_path, changes, cause):
    reason = refusal(check(rewritten(make_wheel(tmp_path, {"demo/a.py": ""}), changes)))
    assert reason.startswith("pip cannot install it") and cause in reason


def test_a_wheel_renamed_to_another_project(tmp_path):
    renamed = make_wheel(tmp_path, {}).rename(tmp_path / "other-1.0-py3-none-any.whl")
    assert f"its file name says other, but it holds {INFO}" in refusal(check(renamed))


def test_what_pip_tolerates_passes(tmp_path):
    changes = {
        f"{INFO}/WHEEL": "Generator: x\r\nwheel-version:  1.0 \r\n",
        "demo/_vendor/six-1.0.dist-info/METADATA": "",
    }
    assert check(rewritten(make_wheel(tmp_path, {}), changes)).verdict == "pass"


def test_a_damaged_zip_asset_is_unreadable_too(tmp_path):
    asset = make_zip(tmp_path / "tool-macos.zip", {"tool": fixture("tool"), "README": "Hello"})
    assert "README is corrupt" in refusal(check(rewritten(asset, {}, wrong_crc="README")))


@pytest.mark.published
@pytest.mark.parametrize(
    ("purl", "sha256"),
    [
        (
            "islpy@2025.1.3?file_name=islpy-2025.1.3-cp313-cp313-macosx_11_0_arm64.whl",
            "d4821572531e1035727200c0fb8adabeea1d127ead69d75a3e5f5677f5510e7c",
        ),
        (
            "arm-pyart@1.18.5?file_name=arm_pyart-1.18.5-cp312-cp312-macosx_11_0_arm64.whl",
            "1bd3d158dd3856968240bebee19ba3ec299b8fad5b50e90fe3aec933db26b52e",
        ),
    ],
    ids=["a bad checksum", "members out of place"],
)
def test_a_published_wheel_that_pip_refuses(purl, sha256):
    assert "pip cannot install it" in refusal(check(fetch(f"pkg:pypi/{purl}", sha256)))
