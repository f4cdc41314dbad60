"""Keeps other people's code and reports away from a token that can write."""

from mac_artifact_check._action.inputs import PublishInputs
from mac_artifact_check._clients.github_event import event_field, event_name
from mac_artifact_check._errors import UsageError
from mac_artifact_check._settings import Settings


def refuse_unsafe_use(settings: Settings, publishing: PublishInputs) -> None:
    """Raise UsageError before anything is downloaded."""
    if settings.runtime != "off":
        from mac_artifact_check._pipeline.confirm import preflight

        preflight(settings)
    if settings.runtime != "off" and publishing.publish_draft:
        raise UsageError(
            "runtime cannot be combined with publish-draft, whose token the artifact's code could "
            "misuse; run it in a read-only job, and give its report to this step as reports"
        )
    if publishing.release and event_name() == "workflow_run" and follows_a_pull_request():
        raise UsageError(
            "the release input is refused in a workflow_run that follows a pull request, "
            "because that pull request's author controls the artifacts"
        )


def follows_a_pull_request() -> bool:
    return str(event_field("workflow_run", "event")).startswith("pull_request")


def has_no_secrets() -> bool:
    """Whether this run is for a fork or Dependabot, which get no secrets and a read-only token."""
    head, base = (event_field("pull_request", end, "repo", "id") for end in ("head", "base"))
    by_dependabot = event_field("sender", "login") == "dependabot[bot]"
    return event_name() == "pull_request" and (head != base or by_dependabot)
