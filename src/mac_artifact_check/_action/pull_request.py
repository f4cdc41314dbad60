"""Finds the pull request that this run speaks for."""

from mac_artifact_check._action.trust import follows_a_pull_request
from mac_artifact_check._clients.github import Repository
from mac_artifact_check._clients.github_event import event_field, event_name


def is_for_a_pull_request() -> bool:
    if event_name() == "workflow_run":
        return follows_a_pull_request()
    return event_field("pull_request", "number") is not None


def current_pull_requests() -> list[int]:
    """The pull requests whose latest commit is this run's. A newer commit's run comments itself."""
    repository = Repository()
    if event_name() != "workflow_run":
        number = int(event_field("pull_request", "number"))
        head = repository.get(f"/pulls/{number}")["head"]["sha"]
        return [number] if head == event_field("pull_request", "head", "sha") else []
    # The event's own list is empty for forks, and a number found in an artifact could be anyone's.
    run = event_field("workflow_run")
    if not (source := run.get("head_repository")):  # the fork has been deleted
        return []
    label = f"{source['owner']['login']}:{run['head_branch']}"
    return [
        pull["number"]
        for pull in repository.pages("/pulls", state="open", head=label)
        if pull["head"]["sha"] == run["head_sha"]
        and (pull["head"]["repo"] or {}).get("id") == source["id"]
    ]
