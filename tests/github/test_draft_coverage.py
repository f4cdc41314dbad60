"""A draft is judged by its own assets, whatever else the check was given."""

import pytest

from mac_artifact_check._publish.deliver import deliver
from mac_artifact_check._report.stored import load_report, to_json
from mac_artifact_check._settings import Ignore
from tests.formats.support import make_tar
from tests.github.samples import wheel
from tests.support.builders import check, fixture, make_wheel, make_zip


@pytest.fixture
def linux(tmp_path):
    return make_wheel(tmp_path, {}, tag="cp312-cp312-manylinux2014_x86_64")


@pytest.fixture
def refusal(github, tmp_path):
    def publish(report, *uploaded):
        assert report.verdict == "pass"
        (stored := tmp_path / "report.json").write_text(to_json(report))
        draft = github.add_release("v1", {f.name: f.read_bytes() for f in uploaded}, draft=True)
        reason = deliver(load_report(stored), release="v1", publish_draft=True).refusal
        assert draft["draft"] == bool(reason)
        return reason

    return publish


def test_a_draft_that_never_received_the_arm64_wheel_stays(tmp_path, linux, refusal):
    assert "no macOS arm64 wheel for cp312" in refusal(check(linux, wheel(tmp_path)), linux)


def test_a_draft_that_lost_one_of_its_only_wheels_stays(tmp_path, refusal):
    lost, uploaded = make_wheel(tmp_path, {}, tag="cp313-cp313-macosx_11_0_arm64"), wheel(tmp_path)
    assert f"it lacks {lost.name}" in refusal(check(lost, uploaded), uploaded)


def test_a_draft_with_only_the_sdist_stays(tmp_path, refusal):
    sdist = make_tar(
        tmp_path / "demo-1.0.tar.gz", {"demo-1.0/PKG-INFO": "Name: demo\nVersion: 1.0"}
    )
    assert refusal(check(wheel(tmp_path), sdist), sdist)


def test_a_linux_build_under_a_new_mac_name_is_not_taken_as_checked(tmp_path, refusal):
    mac = make_tar(tmp_path / "tool-darwin-arm64.tar.gz", {"tool": fixture("tool")})
    linux = make_tar(tmp_path / "tool-linux-amd64.tar.gz", {"tool": fixture("ext-linux.so")})
    report = check(mac, linux)
    renamed = linux.rename(tmp_path / "tool-v1-darwin-arm64.tar.gz")
    assert "was not part of it" in refusal(report, mac, renamed)


def test_a_draft_without_an_expected_file_stays(tmp_path, refusal):
    tool, demo = wheel(tmp_path, name="tool"), wheel(tmp_path)
    assert "expected tool-*" in refusal(check(tool, demo, expect=("tool-*",)), demo)


def test_a_draft_may_lack_another_platforms_file(tmp_path, linux, refusal):
    assert refusal(check(linux, arm64 := wheel(tmp_path)), arm64) == ""


def test_the_files_in_an_uploaded_zip_count(tmp_path, linux, refusal):
    arm64 = wheel(tmp_path)
    bundle = make_zip(tmp_path / "wheels.zip", {arm64.name: arm64.read_bytes()})
    assert refusal(check(linux, bundle, expect=("*arm64.whl",)), linux, bundle) == ""


def test_an_ignored_rule_stays_ignored(tmp_path, linux, refusal):
    report = check(linux, wheel(tmp_path), ignore=(Ignore("missing-artifact"),))
    assert refusal(report, linux) == ""


def test_ignoring_one_pythons_gap_does_not_excuse_anothers(tmp_path, linux, refusal):
    old = make_wheel(tmp_path, {}, tag="cp39-cp39-manylinux2014_x86_64")
    report = check(linux, old, wheel(tmp_path), ignore=(Ignore("missing-artifact", "*cp39*"),))
    assert "cp312" in refusal(report, linux, old)


def test_a_draft_that_received_only_the_notes_stays(tmp_path, refusal):
    (notes := tmp_path / "CHANGES.md").write_text("Hello")
    assert "none of its files is a package" in refusal(check(wheel(tmp_path), notes), notes)
