import pytest

from mac_artifact_check._errors import DeliveryError
from mac_artifact_check._publish.deliver import deliver
from mac_artifact_check._publish.markers import marker
from tests.github.samples import report
from tests.support.fake_github import FORK_TOKEN, OTHER_APP_TOKEN, TOKEN, USER_TOKEN
from tests.support.fake_github_http import Reply


@pytest.fixture(autouse=True)
def _pull(github):
    github.add_pull(7, "aaa")


@pytest.mark.parametrize("token", [TOKEN, USER_TOKEN, OTHER_APP_TOKEN])
def test_one_comment_is_edited_in_place(github, monkeypatch, token):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    assert deliver(report(errors=1), pr=7).lines == ["Posted the comment on pull request #7."]
    assert "cannot find its library" in github.comments[0]["body"]
    assert deliver(report(), pr=7).lines == ["Updated the comment on pull request #7."]
    [comment] = github.comments
    assert "cannot find its library" not in comment["body"]


def test_each_key_has_its_own_comment(github):
    keys = ["jar", "jars", "a --> @everyone\n", "é"]
    for key in keys * 2:
        deliver(report(), pr=7, key=key)
    assert len(github.comments) == len(keys)
    assert not any("@everyone" in comment["body"] for comment in github.comments)


def test_a_pasted_marker_does_not_make_a_comment_ours(github):
    pasted = marker("comment", "default") + " mine"
    others = [github.add_comment(7, pasted, login) for login in ("someone", "github-actions", None)]
    others.append(github.add_comment(7, f"> {pasted}", "github-actions[bot]"))
    before = [dict(comment) for comment in others]
    deliver(report(), pr=7)
    assert github.comments[:-1] == before


def test_our_comment_is_found_behind_250_others(github):
    for number in range(250):
        github.add_comment(7, f"remark {number}")
    deliver(report(errors=1), pr=7)
    deliver(report(), pr=7)
    assert len(github.comments) == 251


def test_a_long_report_is_cut_to_fit(github):
    deliver(report(errors=3000, message="é" * 200), pr=7, key="k" * 100)
    [comment] = github.comments
    assert len(comment["body"].encode()) <= 65_536
    assert "3000 errors" in comment["body"]


@pytest.mark.parametrize("landed", [False, True])
def test_a_failed_post_gives_one_comment(github, landed):
    github.api.fail("POST .*/comments", 502, after_acting=landed)
    assert deliver(report(), pr=7).lines == ["Posted the comment on pull request #7."]
    assert len(github.comments) == 1
    assert len(github.api.seen("POST .*/comments")) == (1 if landed else 2)


def test_a_post_whose_reply_is_lost_is_not_repeated(github):
    github.api.drop("POST .*/comments")
    deliver(report(), pr=7)
    assert len(github.api.seen("POST .*/comments")) == 1


def test_a_post_that_lands_late_is_cleared_up(github):
    def land_both(request):
        github.api.route(request)
        return github.api.route(request)

    github.api.intercept("POST .*/comments", lambda _: Reply(504, b""))
    github.api.intercept("POST .*/comments", land_both)
    deliver(report(), pr=7)
    assert len(github.comments) == 1


def test_a_rate_limited_edit_is_retried(github, waits):
    deliver(report(errors=1), pr=7)
    github.api.fail("PATCH", 403, headers={"retry-after": "30"})
    deliver(report(), pr=7)
    assert waits == [30]
    assert "cannot find" not in github.comments[0]["body"]


def test_the_author_is_not_guessed_during_an_outage(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", USER_TOKEN)
    deliver(report(), pr=7)
    github.api.fail("GET /user", 500, times=50)
    with pytest.raises(DeliveryError, match="500"):
        deliver(report(), pr=7)
    assert len(github.comments) == 1


def test_the_workflow_bot_is_assumed_where_nothing_names_the_author(github):
    deliver(report(), pr=7)
    github.api.fail("/graphql", 404)
    deliver(report(errors=1), pr=7)
    assert len(github.comments) == 1


@pytest.mark.parametrize(
    ("token", "complaint"),
    [(FORK_TOKEN, "403.*needs pull_requests=write"), ("", "GITHUB_TOKEN is not set")],
)
def test_a_token_that_cannot_comment_is_explained(monkeypatch, token, complaint):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    with pytest.raises(DeliveryError, match=complaint):
        deliver(report(), pr=7)
