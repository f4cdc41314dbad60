import time

import pytest

from mac_artifact_check._clients.github import ATTEMPTS, GitHubError, Repository
from mac_artifact_check._clients.github_releases import find_release
from tests.support.fake_github import TOKEN
from tests.support.fake_github_http import Reply


@pytest.fixture(autouse=True)
def _pull(github):
    github.add_pull(7, "aaa")


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (502, {}, "Bad gateway", [1, 2]),
        (429, {"Retry-After": "7"}, "Slow down", [7, 7]),
        (403, {"Retry-After": "7"}, "Slow down", [7, 7]),
        (403, {}, "You have exceeded a secondary rate limit", [60, 120]),
        (429, {"Retry-After": "soon"}, "Slow down", [60, 120]),
    ],
)
def test_waits_as_told_and_tries_again(github, waits, status, headers, message, expected):
    github.api.fail("GET", status, headers=headers, message=message, times=2)
    assert Repository().get("/pulls/7")["number"] == 7
    assert waits == expected


def exhaust(github, seconds):
    reset = str(int(time.time()) + seconds)
    github.api.fail("GET", 403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": reset})


def test_waits_for_a_limit_that_lifts_soon(github, waits):
    exhaust(github, 100)
    Repository().get("/pulls/7")
    assert waits == [pytest.approx(100, abs=30)]


def test_does_not_wait_an_hour(github, waits):
    exhaust(github, 3600)
    with pytest.raises(GitHubError, match=r"rate limit lifts in \d+ minutes"):
        Repository().get("/pulls/7")
    assert waits == []


def test_gives_up(github):
    github.api.fail("GET", 503, times=50)
    with pytest.raises(GitHubError, match=r"503.*gave up"):
        Repository().get("/pulls/7")
    assert len(github.api.requests) == ATTEMPTS


def test_half_a_reply_is_asked_for_again(github):
    github.api.drop("GET")
    assert Repository().get("/pulls/7")["number"] == 7


def test_a_refusal_is_final(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "revoked")
    with pytest.raises(GitHubError, match=r"401.*Bad credentials"):
        Repository().get("/pulls/7")
    assert len(github.api.requests) == 1


def test_a_web_page_is_not_taken_for_the_api(github):
    github.api.intercept("GET", lambda _: Reply(200, b"<html>Sign in</html>"))
    with pytest.raises(GitHubError, match="not JSON"):
        Repository().get("/pulls/7")


def test_no_address_in_a_reply_gets_the_token(github):
    elsewhere = {"link": f'<{github.storage.url}/next>; rel="next"'}
    github.api.intercept("GET", lambda _: Reply(200, [{"id": 1}], elsewhere))
    assert list(Repository().pages("/releases")) == [{"id": 1}]
    github.api.fail("GET", 301, headers={"location": f"{github.storage.url}/moved"})
    with pytest.raises(GitHubError):
        Repository().get("/pulls/7")
    assert github.storage.requests == []


def test_a_token_saved_with_a_line_ending_works(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\r\n")
    Repository().get("/pulls/7")
    assert github.api.requests[0].token == TOKEN


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("GITHUB_REPOSITORY", "", "set GITHUB_REPOSITORY"),
        ("GITHUB_REPOSITORY", "o/..", "not a repository"),
        ("GITHUB_API_URL", "localhost", "GITHUB_API_URL"),
        ("GITHUB_TOKEN", "sec\nret", "characters that no token has"),
    ],
)
def test_bad_settings_are_named(monkeypatch, name, value, complaint):
    monkeypatch.setenv(name, value)
    with pytest.raises(GitHubError, match=complaint):
        Repository()


@pytest.mark.parametrize("status", [307, 308])
def test_a_write_follows_a_renamed_repository(github, status):
    moved = {"location": f"{github.api.url}/repos/o/r/issues/7/comments"}
    github.api.fail("POST /repos/o/old/", status, headers=moved, message="Moved Permanently")
    Repository("o/old").send("POST", "/issues/7/comments", {"body": "Hello"})
    assert [comment["body"] for comment in github.comments] == ["Hello"]


@pytest.mark.parametrize(("status", "server"), [(307, "storage"), (302, "api"), (303, "api")])
def test_a_redirect_that_cannot_repeat_a_write_is_a_failure(github, status, server):
    moved = {"location": f"{getattr(github, server).url}/repos/o/r/issues/7/comments"}
    github.api.fail("POST", status, headers=moved)
    with pytest.raises(GitHubError, match=f"answered {status} .* redirects to"):
        Repository().send("POST", "/issues/7/comments", {"body": "Hello"})
    assert not github.comments and not github.storage.requests


def test_a_loop_of_redirects_is_a_failure(github):
    github.api.fail("PATCH", 307, headers={"location": "/repos/o/r/releases/1"}, times=99)
    with pytest.raises(GitHubError, match="answered 307"):
        Repository().send("PATCH", "/releases/1", {})


def test_a_draft_is_found_among_more_releases_than_github_lists(github):
    draft = github.add_release("v1", draft=True)
    more = {"link": '<next>; rel="next"'}
    github.api.intercept("GET .*/releases$", lambda _: Reply(200, [draft], more))
    github.api.fail("GET .*/releases$", 422, message="Only the first 1000 results are available.")
    assert find_release(Repository(), "v1") == draft
