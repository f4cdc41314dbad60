import pytest

from mac_artifact_check._errors import DeliveryError
from mac_artifact_check._model import NotChecked
from mac_artifact_check._publish.deliver import deliver
from mac_artifact_check._publish.markers import marker
from mac_artifact_check._publish.notes import with_section
from tests.github.samples import FILES, WHEEL, report
from tests.support.fake_github_http import Reply

START, END = marker("start", "default"), marker("end", "default")


@pytest.fixture
def draft(github):
    return github.add_release("v1.0", FILES, draft=True, body="Our notes.")


def publish(checked=None):
    return deliver(checked or report(), release="v1.0", publish_draft=True)


@pytest.mark.parametrize("is_draft", [True, False])
def test_only_our_section_changes(github, is_draft):
    release = github.add_release("cli/v1.0", draft=is_draft, prerelease=True, body="Before.\r\n")
    untouched = {key: value for key, value in release.items() if key != "body"}
    deliver(report(errors=1), release="cli/v1.0")
    assert "cannot find its library" in release["body"]
    release["body"] = release["body"].replace("\n", "\r\n").replace("\r\r", "\r") + "\r\nAfter."
    deliver(report(), release="refs/tags/cli/v1.0")
    assert release["body"].startswith("Before.\r\n")
    assert release["body"].endswith(f"{END}\r\nAfter.")
    assert release["body"].count(START) == 1
    assert "<details>" in release["body"]
    assert "cannot find" not in release["body"]
    assert untouched.items() <= release.items()


@pytest.mark.parametrize("notes", [f"{START}\nmine", f"mine\n{END}", f"{END}\nmine\n{START}"])
def test_a_lone_marker_loses_no_text(notes):
    once = with_section(notes, report(), "default")
    assert once.startswith(notes)
    assert with_section(once, report(), "default") == once


def test_sections_of_other_keys_and_markers_in_findings_are_harmless():
    first = with_section("", report(errors=1, message=f"\n{END}\n{START}\n"), "default")
    both = with_section(first, report(warnings=1), "jars")
    assert with_section(both, report(), "default") == with_section(
        with_section("", report(), "default"), report(warnings=1), "jars"
    )


def test_the_report_fits_beside_long_notes(draft):
    draft["body"] = notes = "n" * 120_000
    deliver(report(errors=500), release="v1.0")
    assert draft["body"].startswith(notes)
    assert "500 errors" in draft["body"]


def test_full_notes_are_left_alone(draft):
    draft["body"] = notes = "n" * 124_990
    with pytest.raises(DeliveryError, match="no room"):
        deliver(report(), release="v1.0")
    assert draft["body"] == notes


def test_an_edit_made_during_a_retry_is_kept(github, draft):
    def edit_and_fail(_):
        draft["body"] += " Added meanwhile."
        return Reply(502, b"")

    github.api.intercept("PATCH", edit_and_fail)
    deliver(report(), release="v1.0")
    assert draft["body"].startswith("Our notes. Added meanwhile.")


def test_a_release_that_changes_workflows_is_explained(draft):
    draft["changes_workflows"] = True
    with pytest.raises(DeliveryError, match=r"\.github/workflows/"):
        deliver(report(), release="v1.0")


def test_a_sound_draft_is_published_without_becoming_the_latest(github, draft):
    delivery = publish(report(warnings=1))
    assert (delivery.refusal, delivery.lines[-1]) == ("", "Published v1.0.")
    assert (draft["draft"], draft["tag_name"], github.latest) == (False, "v1.0", None)
    assert publish().lines[-1] == "v1.0 is already public."


def test_a_publication_whose_reply_is_lost_still_counts(github, draft):
    deliver(report(), release="v1.0")
    github.api.fail("PATCH", 502, after_acting=True)
    assert publish().lines[-1] == "Published v1.0."
    assert not draft["draft"]


@pytest.mark.parametrize(
    ("checked", "reason"),
    [
        (report(errors=1), "the verdict is fail"),
        (report(warnings=1, strict=True), "the verdict is fail"),
        (report(not_checked=(NotChecked("x", "gone", True),)), "the verdict is incomplete"),
        (report(partial=True), "only part of a release"),
        (report(files={WHEEL: b"wheel"}), "demo-1.0.tar.gz changed after the check"),
    ],
)
def test_a_report_that_does_not_vouch_leaves_a_draft(draft, checked, reason):
    assert reason in publish(checked).refusal
    assert (draft["draft"], draft["tag_name"]) == (True, "v1.0")
    assert START in draft["body"]


@pytest.mark.parametrize(
    ("content", "fields", "reason"),
    [
        (b"swapped", {}, "changed after the check"),
        (b"swapped", {"digest": None}, "changed after the check"),
        (b"sdist", {}, "changed after the check"),  # another checked file under this one's name
        (b"", {"state": "starter"}, "has not finished"),
    ],
)
def test_a_swapped_asset_leaves_a_draft(github, draft, content, fields, reason):
    github.add_asset(draft, WHEEL, content, **fields)
    assert f"{WHEEL} {reason}" in publish().refusal
    assert draft["draft"]


def test_assets_without_a_digest_or_renamed_by_github_are_recognised(github):
    draft = github.add_release("v1.0", draft=True)
    github.add_asset(draft, "my.tool.zip", b"tool", digest=None)
    assert publish(report(files={"my tool.zip": b"tool"})).refusal == ""
    assert not draft["draft"]


def test_the_last_of_250_assets_counts(github):
    files = {f"{number}.bin": b"%d" % number for number in range(250)}
    github.add_release("v1.0", {**files, "late.bin": b"late"}, draft=True)
    assert "late.bin changed" in publish(report(files=files)).refusal


def test_an_empty_draft_is_not_published(github):
    github.add_release("v1.0", draft=True)
    assert "no assets" in publish().refusal
