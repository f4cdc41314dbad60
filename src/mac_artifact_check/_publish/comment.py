"""The pull request comment: one for each key, edited in place."""

from collections.abc import Sequence

from mac_artifact_check._clients.github import GitHubError, Json, Repository, retrying
from mac_artifact_check._model import Report
from mac_artifact_check._publish.markers import marker, without_markers
from mac_artifact_check._report.markdown import render_markdown

COMMENT_BYTES = 65_536


def post_comment(
    repository: Repository,
    number: int,
    report: Report,
    *,
    key: str,
    links: Sequence[tuple[str, str]] = (),
    create: bool = True,
) -> str:
    """Update our comment, or post it if `create` is set. Returns a sentence about what it did."""
    heading = marker("comment", key)
    text = render_markdown(report, max_bytes=COMMENT_BYTES - len(heading) - 2, links=links)
    body = f"{heading}\n\n{without_markers(text)}"
    posts = 0

    # A POST that failed may still have landed, so every attempt starts by looking.
    def attempt() -> str:
        nonlocal posts
        if comment := _own_comment(repository, number, heading):
            if comment["body"] != body:
                repository.send("PATCH", f"/issues/comments/{comment['id']}", {"body": body})
            return "Posted the comment on" if posts else "Updated the comment on"
        if not create:
            return "No comment is needed on"
        posts += 1
        repository.send("POST", f"/issues/{number}/comments", {"body": body})
        if posts > 1:  # an earlier one may have landed after we looked
            _own_comment(repository, number, heading)
        return "Posted the comment on"

    return f"{retrying(attempt)} pull request #{number}."


def _own_comment(repository: Repository, number: int, heading: str) -> Json | None:
    """Our oldest comment with this marker. Later copies, left by a race, are deleted."""
    ours = [
        comment
        for comment in repository.pages(f"/issues/{number}/comments")
        if (comment.get("body") or "").startswith(heading)
        and (comment.get("user") or {}).get("login") == repository.login  # anyone can paste it
    ]
    for copy in ours[1:]:
        try:
            repository.send("DELETE", f"/issues/comments/{copy['id']}")
        except GitHubError as failure:
            if failure.status != 404:
                raise
    return ours[0] if ours else None
