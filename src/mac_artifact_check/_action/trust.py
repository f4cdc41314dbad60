"""Keeps other people's code and reports away from a token that can write."""

from mac_artifact_check._action.inputs import PublishInputs
from mac_artifact_check._clients.github_event import PRIVILEGED_EVENTS, event_field, event_name
from mac_artifact_check._errors import UsageError
from mac_artifact_check._settings import Settings


def refuse_unsafe_use(settings: Settings, publishing: PublishInputs) -> None:
    if settings.runtime != "off" and event_name() in PRIVILEGED_EVENTS:
        raise UsageError(
            f"runtime is refused on {event_name()}, where it would run a pull request's code "
            "beside your secrets; use it on pull_request"
        )
    if settings.runtime != "off" and publishing.publish_draft:
        raise UsageError(
            "runtime is refused in one step with publish-draft; run it in a read-only job, "
            "and give its report to the publishing job as reports"
        )
    if publishing.release and event_name() == "workflow_run" and follows_a_pull_request():
        raise UsageError(
            "release is refused after a pull request's run, whose author chose its artifacts"
        )


def follows_a_pull_request() -> bool:
    return str(event_field("workflow_run", "event")).startswith("pull_request")


def has_no_secrets() -> bool:
    """Runs for forks and for Dependabot get no secrets, and a token that can only read."""
    head, base = (event_field("pull_request", end, "repo", "id") for end in ("head", "base"))
    by_dependabot = event_field("sender", "login") == "dependabot[bot]"
    return event_name() == "pull_request" and (head != base or by_dependabot)
